import Haystack.Read.Values

/-! Reading steps. Each line of a certificate is a JSON list that starts with the name of a step. -/

namespace Haystack

/-- A file, and how far it has been read. -/
structure Cursor where
  file : ByteArray
  position : Nat := 0
  linesRead : Nat := 0

structure Step where
  name : String
  arguments : List Json

namespace Cursor

/-- Put the number of the line that was read last before the reason for a failure. -/
@[inline] def blame {α : Type} (cursor : Cursor) (result : Checked α) : Checked α :=
  result.mapError fun reason => s!"line {cursor.linesRead}: {reason}"

/-- No more steps than this can follow. It bounds the loops, so that all of them end. -/
def bytesLeft (cursor : Cursor) : Nat := cursor.file.size - cursor.position

def next (cursor : Cursor) : Checked (Step × Cursor) :=
  let file := cursor.file
  let cursor := { cursor with linesRead := cursor.linesRead + 1 }
  cursor.blame do
    wellFormed (cursor.position < file.size) "the file is cut short"
    let (json, stop) ← Json.parse file (depth := 32) (Json.skipBlanks file cursor.position)
    let stop := Json.skipBlanks file stop
    let reason := "a line must be one list that starts with the name of a step"
    wellFormed (Json.charAt file stop = '\n') reason
    let .array ⟨.string name :: arguments⟩ := json | throw reason
    return ({ name, arguments }, { cursor with position := stop + 1 })

/-- Read the next step, which must be `name` with one argument. -/
def expect {α : Type} (cursor : Cursor) (name : String) (read : Json → Checked α) : Checked (α × Cursor) := do
  let (step, cursor) ← cursor.next
  cursor.blame do
    wellFormed (step.name = name) s!"expected the step \"{name}\""
    let [argument] := step.arguments | throw s!"the step \"{name}\" takes one argument"
    return (← read argument, cursor)

end Cursor
end Haystack
