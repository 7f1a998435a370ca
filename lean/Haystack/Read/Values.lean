import Haystack.Read.Json

/-! Reading values. Whatever comes from the file passes through one of these functions before it is used. -/

namespace Haystack.Json

def toNat : Json → Checked Nat
  | .nat value => .ok value
  | _ => .error "expected a whole number"

def toBool : Json → Checked Bool
  | .bool value => .ok value
  | _ => .error "expected true or false"

def toText : Json → Checked String
  | .string value => .ok value
  | _ => .error "expected a string"

def toArray {α : Type} (item : Json → Checked α) : Json → Checked (Array α)
  | .array items => items.mapM item
  | _ => .error "expected a list"

def toNats (json : Json) : Checked (List Nat) := Array.toList <$> json.toArray toNat

def isNull : Json → Bool
  | .null => true
  | _ => false

private def digits? (characters : List Char) : Option Nat :=
  if characters ≠ [] ∧ characters.all Char.isDigit then some (Nat.ofDigitChars 10 characters 0) else none

private def unsigned? (characters : List Char) : Option Rat :=
  match characters.span (· ≠ '/') with
  | (whole, []) => do return (← digits? whole : Nat)
  | (_, _ :: '0' :: _) => none
  | (numerator, _ :: denominator) => do return mkRat (← digits? numerator) (← digits? denominator)

/-- The number that a string such as `"-5/2"` or `"7"` spells. -/
def toRat (json : Json) : Checked Rat := do
  let value := match (← json.toText).toList with
    | '-' :: characters => (unsigned? characters).map (- ·)
    | characters => unsigned? characters
  let some value := value | throw "expected a rational such as \"5/2\""
  return value

/-- The members, by name, of an object that has each of these distinct names once and no other. -/
def toRecord (json : Json) (names : List String) : Checked (String → Json) := do
  let reason := s!"expected an object with {", ".intercalate names}"
  let .object members := json | throw reason
  let members := members.toList
  wellFormed (members.length = names.length ∧ names.all fun name => (members.lookup name).isSome) reason
  return fun name => (members.lookup name).getD .null

end Haystack.Json
