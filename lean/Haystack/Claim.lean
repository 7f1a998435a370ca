import Haystack.Proof.Plan
import Haystack.Proof.Witness
import Haystack.Search.Rules

/-! One claim. A witness proves the lower bound of HD, and a plan or a search proves the upper bound. -/

namespace Haystack

/-- The statement `lower` ≤ HD ≤ `upper`, under a goal. -/
structure Claim where
  goal : Goal
  lower : Rat
  upper : Rat

def Claim.TrueOf (claim : Claim) (T : Table) : Prop := claim.lower ≤ HD T claim.goal ∧ HD T claim.goal ≤ claim.upper

inductive Verdict (T : Table)
  | proved (claim : Claim) (sound : claim.TrueOf T)
  | declined (name : String)

/-- The fields of a claim `hd`, and those of them that the specification does not cover. -/
def readFields (json : Json) : Checked (Claim × List String) := do
  let field ← json.toRecord ["goal", "eps", "side", "fractional", "lower", "upper"]
  let goal ← match ← (field "goal").toText with
    | "max" => pure Goal.max
    | "guess" => pure Goal.guess
    | _ => throw "HD needs the goal max or guess"
  let eps ← (field "eps").toRat
  let side ← (field "side").toText
  wellFormed ((side = "lower" ∨ side = "upper") ∧ (eps = 0 ∨ 0 < eps ∧ goal = .max)) "bad eps or side"
  let fractional ← (field "fractional").toBool
  let unsupported := (if eps = 0 then [] else ["eps"]) ++ (if fractional then ["fractional weights"] else [])
  return ({ goal, lower := ← (field "lower").toRat, upper := ← (field "upper").toRat }, unsupported)

/-- The step `witness`. -/
def checkLower {T : Table} {goal : Goal} (R : Responses T goal) (lower : Rat) (step : Step) :
    Checked (PLift (lower ≤ HD T goal)) := do
  let ⟨"witness", [rows, weights]⟩ := step | throw "expected the step \"witness\", with two arguments"
  let rows ← rows.toNats
  wellFormed ((← weights.toNats) = rows.map fun _ => 1) "each row of the witness must have the weight 1"
  checkWitness R rows lower

/-- One step `plan`, or else the steps of a search. -/
def checkUpper (G : Game) (goal : Goal) (U : Rat) (cursor : Cursor) : Checked (PLift (G.Unsolvable U) × Cursor) := do
  let (⟨"plan", [plan]⟩, next) ← cursor.next | checkSearch G U cursor
  next.blame do return (← checkPlan G goal U (← plan.toNats), next)

/-- The steps of a claim `hd`, through `qed`. -/
def checkHd (stored : StoredTable) (claim : Claim) (cursor : Cursor) :
    Checked (PLift (claim.TrueOf stored.table) × Cursor) := do
  let R ← stored.responses claim.goal
  let (witness, cursor) ← cursor.next
  let ⟨lower⟩ ← cursor.blame (checkLower R claim.lower witness)
  let ⟨_, nonneg⟩ ← cursor.blame (require (claim.lower ≤ claim.upper ∧ 0 ≤ claim.upper) "the bounds cross")
  let (⟨unsolvable⟩, cursor) ← checkUpper R.game claim.goal claim.upper cursor
  let (last, cursor) ← cursor.next
  cursor.blame (wellFormed (last matches ⟨"qed", []⟩) "the proof goes on after it is complete")
  return (⟨lower, HD_le_of_unsolvable R nonneg unsolvable⟩, cursor)

/-- Pass over the steps of a declined claim, through `qed`. -/
def skipClaim (start : Cursor) : Checked Cursor := do
  let mut cursor := start
  for _ in [:start.bytesLeft] do
    let (step, next) ← cursor.next
    if step matches ⟨"qed", []⟩ then return next
    cursor := next
  throw "the file is cut short"

def otherKinds : List String :=
  ["strategy", "depth", "average", "ranking", "alike", "randomized", "panel", "teaching", "allocations",
    "kl", "volume"]

/-- Check or decline the claim that `step` opens. -/
def checkClaim (preamble : Preamble) (step : Step) (cursor : Cursor) : Checked (Verdict preamble.stored.table × Cursor) := do
  let ⟨"claim", [.string kind, fields]⟩ := step | cursor.blame (throw "expected a claim or the end")
  if kind ≠ "hd" then
    cursor.blame (wellFormed (kind ∈ otherKinds) "this is no known claim")
    return (.declined kind, ← skipClaim cursor)
  let (claim, unsupported) ← cursor.blame (readFields fields)
  cursor.blame (wellFormed (!preamble.hasLabels) "labels go with the goal identify only")
  let unsupported := unsupported ++ preamble.unsupported
  if unsupported ≠ [] then
    return (.declined s!"hd with {", ".intercalate unsupported}", ← skipClaim cursor)
  let (⟨sound⟩, cursor) ← checkHd preamble.stored claim cursor
  return (.proved claim sound, cursor)

end Haystack
