import Std.Data.HashMap
import Haystack.Loops
import Haystack.Read.Lines
import Haystack.Spec

/-! The table of a certificate. The theorem is about the table that this file reads, so this reading is trusted. -/

namespace Haystack

/-- A table as the file stores it. A cell is an index into the numbers followed by the texts. -/
structure StoredTable where
  rows : Nat
  numbers : Array Rat
  texts : Array String
  /-- The bytes of one cell. -/
  width : Nat
  columns : Array ByteArray
  nonempty : 0 < rows ∧ 0 < columns.size
  ascending : ∀ i (_ : i + 1 < numbers.size), numbers[i] < numbers[i + 1]
  distinct : ∀ i j, i < texts.size → j < texts.size → texts.getD i "" = texts.getD j "" → i = j

namespace StoredTable

variable (stored : StoredTable)

def values : Nat := stored.numbers.size + stored.texts.size

def value (i : Nat) : Entry :=
  if h : i < stored.numbers.size then .number stored.numbers[i]
  else .text (stored.texts.getD (i - stored.numbers.size) "")

/-- The cell of row `f` and column `x`, which is big-endian. -/
def index (f x : Nat) : Nat :=
  if h : x < stored.columns.size then
    if stored.width = 1 then (stored.columns[x].get! f).toNat
    else stored.columns[x].foldl (fun high byte => 256 * high + byte.toNat) 0 (f * stored.width) ((f + 1) * stored.width)
  else 0

/-- The table that the stored one stands for. -/
def table : Table where
  rows := stored.rows
  columns := stored.columns.size
  entry f x := stored.value (stored.index f x)

/-- Split the rows column by column, and keep only those that are still like another. -/
def hasDistinctRows : Bool := Id.run do
  let mut groups := [List.range stored.rows]
  for x in [:stored.columns.size] do
    groups := groups.flatMap fun rows => (rows.groupByKey (stored.index · x)).values.filter (·.length > 1)
  return groups.isEmpty

end StoredTable

/-- A table, and what else the start of the file says of every claim. -/
structure Preamble where
  stored : StoredTable
  hasLabels : Bool
  /-- What the claims assume that the specification does not cover, such as costs. -/
  unsupported : List String

/-- The argument of the step `table`. -/
structure Header where
  rows : Nat
  columns : Nat
  numbers : Array Rat
  texts : Array String
  sets : Nat
  hasLabels : Bool

/-- Version 1 has no sets. -/
def readHeader (version : Nat) (json : Json) : Checked Header := do
  let names := ["rows", "queries", "numbers", "texts", "labels"]
  let field ← json.toRecord (if version = 1 then names else names ++ ["sets"])
  return {
    rows := (← (field "rows").toArray Json.toText).size
    columns := (← (field "queries").toArray Json.toText).size
    numbers := ← (field "numbers").toArray Json.toRat
    texts := ← (field "texts").toArray Json.toText
    sets := ← if version = 1 then pure 0 else Array.size <$> (field "sets").toArray Json.toNats
    hasLabels := !(field "labels").isNull }

def Header.width (header : Header) : Nat :=
  let entries := header.numbers.size + header.texts.size + header.sets
  if entries ≤ 2 ^ 8 then 1 else if entries ≤ 2 ^ 16 then 2 else 4

/-- Append the bytes that the hexadecimal digits from `i` on spell. -/
def decodeHex (digits : ByteArray) (i : Nat) (bytes : ByteArray) : Checked ByteArray :=
  if h : i + 1 < digits.size then
    let high := Json.hexDigit digits[i]
    let low := Json.hexDigit digits[i + 1]
    if high < 16 ∧ low < 16 then decodeHex digits (i + 2) (bytes.push (16 * high + low))
    else .error "a column is not hexadecimal"
  else .ok bytes
termination_by digits.size - i

def readColumn (size : Nat) (json : Json) : Checked ByteArray := do
  let digits := (← json.toText).toUTF8
  wellFormed (digits.size = 2 * size) "a column has the wrong length"
  decodeHex digits 0 (.emptyWithCapacity size)

def Header.withColumns (header : Header) (columns : Array ByteArray) : Checked StoredTable := do
  let { rows, numbers, texts, .. } := header
  let ⟨nonempty⟩ ← require (0 < rows ∧ 0 < columns.size) "the table is empty"
  let ⟨ascending⟩ ← require (allBelow (numbers.size - 1) fun i => numbers.getD i 0 < numbers.getD (i + 1) 0)
    "the table's numbers do not ascend"
  let places := Std.HashMap.ofList texts.toList.zipIdx
  let ⟨distinct⟩ ← require (allBelow texts.size fun i => places.getD (texts.getD i "") 0 = i) "the table repeats a text"
  let stored : StoredTable := {
    rows, numbers, texts, columns, nonempty
    width := header.width
    ascending i hi := by
      simpa [hi, Nat.lt_of_succ_lt hi] using allBelow_iff.1 ascending i (by omega)
    distinct i j hi hj equal := by
      have first := of_decide_eq_true (allBelow_iff.1 distinct i hi)
      have second := of_decide_eq_true (allBelow_iff.1 distinct j hj)
      rw [← first, equal, second] }
  wellFormed (rows = 1 ∨ stored.hasDistinctRows) "the table repeats a row"
  return stored

/-- The parts of the step `setting` that differ from plain queries from the start. -/
def readSetting (json : Json) : Checked (List String) := do
  let field ← json.toRecord ["costs", "guess_cost", "given"]
  let costs ← if (field "costs").isNull then pure #[] else (field "costs").toArray Json.toRat
  let guessCost ← (field "guess_cost").toRat
  wellFormed ((costs.push guessCost).all (0 < ·)) "a cost is not positive"
  let given ← (field "given").toArray Json.toNats
  let priced := !(field "costs").isNull ∨ guessCost ≠ 1
  return (if priced then ["costs"] else []) ++ (if given.isEmpty then [] else ["given answers"])

/-- Everything before the first claim. -/
def readPreamble (file : ByteArray) : Checked (Preamble × Cursor) := do
  let (version, cursor) ← Cursor.expect { file } "hdsolve-certificate" Json.toNat
  wellFormed (version = 1 ∨ version = 2) s!"format version {version} needs a newer checker"
  let mut (header, cursor) ← cursor.expect "table" (readHeader version)
  let mut columns := #[]
  for _ in [:header.columns] do
    let (column, next) ← cursor.expect "column" (readColumn (header.width * header.rows))
    columns := columns.push column
    cursor := next
  let stored ← header.withColumns columns
  let (setting, next) ← if version = 1 then pure ([], cursor) else cursor.expect "setting" readSetting
  let unsupported := setting ++ if header.sets = 0 then [] else ["uncertain cells"]
  return ({ stored, unsupported, hasLabels := header.hasLabels }, next)

/-- The table inside a certificate. -/
def tableOf (file : ByteArray) : Option Table :=
  (readPreamble file).toOption.map fun (preamble, _) => preamble.stored.table

end Haystack
