import Haystack.Checked

/-! JSON as certificates use it: numbers are whole and not negative, and a value lies on one line. -/

namespace Haystack

inductive Json
  | null
  | bool (value : Bool)
  | nat (value : Nat)
  | string (value : String)
  | array (items : Array Json)
  | object (members : Array (String × Json))

namespace Json

variable (file : ByteArray)

/-- The byte at a position, as a character. The file's end reads as the end of a line. -/
@[inline] def charAt (i : Nat) : Char := if h : i < file.size then Char.ofUInt8 file[i] else '\n'

/-- The first position from `i` on whose character fails a test, or else the file's end. -/
@[specialize] def skipWhile (test : Char → Bool) (i : Nat) : Nat :=
  if h : i < file.size then
    if test (Char.ofUInt8 file[i]) then skipWhile test (i + 1) else i
  else i
termination_by file.size - i

def skipBlanks (i : Nat) : Nat := skipWhile file (fun c => c = ' ' || c = '\t' || c = '\r') i

/-- The value of a hexadecimal digit, or 16 for any other byte. -/
@[inline] def hexDigit (byte : UInt8) : UInt8 :=
  if byte - '0'.toUInt8 < 10 then byte - '0'.toUInt8
  else if byte - 'a'.toUInt8 < 6 then byte - 'a'.toUInt8 + 10
  else if byte - 'A'.toUInt8 < 6 then byte - 'A'.toUInt8 + 10
  else 16

/-- The number that the digits from `start` to `stop` spell. -/
def number (base start stop : Nat) : Nat :=
  file.foldl (fun value byte => base * value + (hexDigit byte).toNat) 0 start stop

/-- The code unit of an escape `\uXXXX` at `i`. -/
def codeUnit? (i : Nat) : Option Nat := do
  guard (charAt file i = '\\' ∧ charAt file (i + 1) = 'u')
  guard ((List.range 4).all fun j => (charAt file (i + 2 + j)).isHexDigit)
  return number file 16 (i + 2) (i + 6)

/-- The character that an escape at `i` stands for, and the position after it. A lone surrogate becomes U+FFFD. -/
def parseEscape (i : Nat) : Checked (Char × Nat) :=
  match charAt file (i + 1), codeUnit? file i with
  | '"', _ => .ok ('"', i + 2)
  | '\\', _ => .ok ('\\', i + 2)
  | '/', _ => .ok ('/', i + 2)
  | 'b', _ => .ok ('\x08', i + 2)
  | 'f', _ => .ok ('\x0c', i + 2)
  | 'n', _ => .ok ('\n', i + 2)
  | 'r', _ => .ok ('\r', i + 2)
  | 't', _ => .ok ('\t', i + 2)
  | _, none => .error "a string has a bad escape"
  | _, some high =>
    let low := (codeUnit? file (i + 6)).getD 0
    if high.isValidChar then .ok (Char.ofNat high, i + 6)
    else if high < 0xDC00 ∧ 0xDC00 ≤ low ∧ low < 0xE000 then
      .ok (Char.ofNat (0x10000 + (high - 0xD800) * 0x400 + (low - 0xDC00)), i + 12)
    else .ok ('\uFFFD', i + 6)

/-- The string whose opening quote is at `i`, and the position after it. -/
def parseString (i : Nat) : Checked (String × Nat) := do
  wellFormed (charAt file i = '"') "expected a string"
  let mut text := ""
  let mut start := i + 1
  for _ in [i:file.size] do
    let stop := skipWhile file (fun c => c ≥ ' ' && c ≠ '"' && c ≠ '\\') start
    let some plain := String.fromUTF8? (file.extract start stop) | throw "a string is not UTF-8"
    text := text ++ plain
    if charAt file stop = '"' then return (text, stop + 1)
    if charAt file stop ≠ '\\' then break
    let (escaped, next) ← parseEscape file stop
    text := text.push escaped
    start := next
  throw "a string is cut short, or holds a control character"

/-- Items with commas between them, from the opening bracket at `i` through the closing one. -/
@[inline] def parseItems {α : Type} (item : Nat → Checked (α × Nat)) (closing : Char) (i : Nat) :
    Checked (Array α × Nat) := do
  let mut start := skipBlanks file (i + 1)
  if charAt file start = closing then return (#[], start + 1)
  let mut items := #[]
  for _ in [i:file.size] do
    let (value, stop) ← item start
    items := items.push value
    let stop := skipBlanks file stop
    if charAt file stop = closing then return (items, stop + 1)
    if charAt file stop ≠ ',' then break
    start := skipBlanks file (stop + 1)
  throw "a list is cut short, or lacks a comma"

def parseWord (word : String) (value : Json) (i : Nat) : Checked (Json × Nat) := do
  let stop := i + word.utf8ByteSize
  wellFormed (file.extract i stop == word.toUTF8) "expected a value"
  return (value, stop)

def parseNat (i : Nat) : Checked (Json × Nat) := do
  let stop := skipWhile file Char.isDigit i
  wellFormed (i < stop) "the line is cut short, or has something that is no value of the format"
  wellFormed (charAt file i ≠ '0' ∨ stop = i + 1) "a number starts with 0"
  return (.nat (number file 10 i stop), stop)

/-- The value at `i`, nested at most `depth` deep, and the position after it. -/
def parse : (depth : Nat) → (i : Nat) → Checked (Json × Nat)
  | 0, _ => .error "a value is nested too deeply"
  | depth + 1, i =>
    match charAt file i with
    | 'n' => parseWord file "null" .null i
    | 't' => parseWord file "true" (.bool true) i
    | 'f' => parseWord file "false" (.bool false) i
    | '"' => do
      let (text, stop) ← parseString file i
      return (.string text, stop)
    | '[' => do
      let (items, stop) ← parseItems file (parse depth) ']' i
      return (.array items, stop)
    | '{' => do
      let member (start : Nat) := do
        let (key, stop) ← parseString file start
        let colon := skipBlanks file stop
        wellFormed (charAt file colon = ':') "expected a colon"
        let (value, stop) ← parse depth (skipBlanks file (colon + 1))
        return ((key, value), stop)
      let (members, stop) ← parseItems file member '}' i
      return (.object members, stop)
    | _ => parseNat file i

end Json
end Haystack
