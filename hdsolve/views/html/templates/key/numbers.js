// Exact numbers, as fractions of two BigInts with a positive denominator.

const MOST_DECIMAL_PLACES = 30;

/** The number that a text spells, such as 2, -0.25, 1e3 or 1/3, or null. A comma may stand for the point. */
function parseNumber(typed) {
  const text = typed.trim().replace("−", "-");
  const ratio = /^([+-]?\d+)\/(0*[1-9]\d*)$/.exec(text);
  if (ratio) return { numerator: BigInt(ratio[1]), denominator: BigInt(ratio[2]) };
  const mayGroupThousands = /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text);
  const decimal = /^([+-]?)(?=[.,]?\d)(\d*)(?:[.,](\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text);
  if (!decimal || mayGroupThousands) return null;
  const [, sign, whole, part = "", exponent = "0"] = decimal;
  const digits = BigInt(sign + whole + part);
  const shift = BigInt(Number(exponent) - part.length);
  if (shift >= 0n) return { numerator: digits * 10n ** shift, denominator: 1n };
  return { numerator: digits, denominator: 10n ** -shift };
}

function isAtMost(number, limit) {
  return number.numerator * limit.denominator <= limit.numerator * number.denominator;
}

function greatestCommonDivisor(a, b) {
  return b === 0n ? a : greatestCommonDivisor(b, a % b);
}

/** A number of at least 0 as people write it: 7, 0.25 or 1/3. */
function spellNumber(numerator, denominator) {
  if (numerator % denominator === 0n) return `${numerator / denominator}`;
  for (let places = 1; places <= MOST_DECIMAL_PLACES; places++) {
    const scaled = numerator * 10n ** BigInt(places);
    if (scaled % denominator === 0n) {
      const digits = `${scaled / denominator}`.padStart(places + 1, "0");
      return `${digits.slice(0, -places)}.${digits.slice(-places)}`;
    }
  }
  const divisor = greatestCommonDivisor(numerator, denominator);
  return `${numerator / divisor}/${denominator / divisor}`;
}
