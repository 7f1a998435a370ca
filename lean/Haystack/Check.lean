import Haystack.Claim

/-! The whole file, and the theorem. -/

namespace Haystack

structure Report where
  rows : Nat
  columns : Nat
  proved : List Claim
  /-- The names of the claims that were not checked. -/
  declined : List String

/-- One or more claims, the step `end`, and nothing after it. -/
def checkClaims (preamble : Preamble) (start : Cursor) : Checked (List (Verdict preamble.stored.table)) := do
  let mut cursor := start
  let mut verdicts := #[]
  for _ in [:start.bytesLeft] do
    let (step, next) ← cursor.next
    if step matches ⟨"end", []⟩ then
      next.blame (wellFormed (next.bytesLeft = 0) "the file goes on after its end marker")
      next.blame (wellFormed (!verdicts.isEmpty) "the certificate claims nothing")
      return verdicts.toList
    let (verdict, next) ← checkClaim preamble step next
    verdicts := verdicts.push verdict
    cursor := next
  throw "the file is cut short"

/-- The function that `main` runs on the bytes of a certificate. -/
def check (file : ByteArray) : Except String Report :=
  (readPreamble file).bind fun (preamble, cursor) =>
    (checkClaims preamble cursor).map fun verdicts => {
      rows := preamble.stored.rows
      columns := preamble.stored.columns.size
      proved := verdicts.filterMap fun | .proved claim _ => some claim | .declined _ => none
      declined := verdicts.filterMap fun | .proved .. => none | .declined name => some name }

/-- If the checker accepts a file, then each claim that it reports as proved is true of the table inside. -/
theorem check_sound {file : ByteArray} {report : Report} (accepted : check file = .ok report) :
    ∃ T, tableOf file = some T ∧ T.rows = report.rows ∧ T.columns = report.columns ∧
      ∀ claim ∈ report.proved, claim.lower ≤ HD T claim.goal ∧ HD T claim.goal ≤ claim.upper := by
  simp only [check, Except.bind, Except.map] at accepted
  split at accepted
  next => contradiction
  next start read =>
    split at accepted
    next => contradiction
    cases accepted
    refine ⟨start.1.stored.table, by simp [tableOf, read, Except.toOption], rfl, rfl, fun claim member => ?_⟩
    obtain ⟨verdict, -, reported⟩ := List.mem_filterMap.1 member
    cases verdict with
    | proved _ sound => exact Option.some.inj reported ▸ sound
    | declined => contradiction

end Haystack
