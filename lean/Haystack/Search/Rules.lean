import Haystack.Search.Multipliers
import Haystack.Search.Orbit
import Haystack.Search.Scopes

/-! The steps of a search, and the loop over them. -/

namespace Haystack

variable {G : Game} {U : Rat} {A : Assumptions G U}

/-- `["cases", x]`: every block of the column is banned. In a solution one holds, so the scope is refuted. -/
def checkCases (facts : Facts A) (x : Nat) : Checked (PLift A.Refuted) := do
  let ⟨x_lt, each⟩ ← require (x < G.columns ∧ allBelow (G.column x).blocks (facts.bans.contains x))
    "a block of the query is not refuted"
  have banned (y : Nat) (known : y < (G.column x).blocks) := facts.bans.sound x y (allBelow_iff.1 each y known)
  return ⟨fun S k met => by
    obtain ⟨y, holds⟩ := met.solution.holds x x_lt
    by_cases known : y < (G.column x).blocks
    · exact banned y known S k met holds
    -- A number past the last block names no row, and then the first block holds too.
    refine banned 0 (G.column x).blocks_pos S k met (Nat.le_trans (G.size_le fun f _ => ?_) holds)
    have : (G.column x).label f ≤ _ := (G.column x).labels_le f
    grind [Column.has]⟩

/-- One step of a search, inside the innermost scope. -/
def checkStep (scopes : Scopes A) (facts : Facts A) (step : Step) : Checked (SearchState G U) := do
  let declare (σ : Symmetry G) := .searching scopes { facts with symmetries := facts.symmetries.push σ }
  match step.name, step.arguments with
  | "assume", [.nat x, .nat y] =>
    wellFormed (x < G.columns ∧ y < (G.column x).blocks) "the table has no such block"
    wellFormed (A.blocks.all (·.1 ≠ x)) "a query is assumed twice"
    return scopes.enter facts (.holds x y)
  | "upto", [.nat limit] =>
    wellFormed (facts.leastK ≤ limit ∧ limit < A.mostK) "the range of k is not split inside it"
    return scopes.enter facts (.upto limit)
  | "with", [.nat f] =>
    wellFormed (facts.status[f]? = some .free) "the row is not free"
    return scopes.enter facts (.withRow f)
  | "cases", [.nat x] =>
    let ⟨refuted⟩ ← checkCases facts x
    return scopes.refute refuted
  | "bound", [.nat limit, .nat scale, listed] =>
    let ⟨above⟩ ← checkBound facts limit scale (← listed.toNats)
    if covered : A.mostK ≤ limit then
      return scopes.refute fun S k met => Nat.not_lt.2 (Nat.le_trans met.mostK covered) (above S k met)
    else
      return .searching scopes { facts with leastK := limit + 1, leastK_le := above }
  | "drop", [.nat x, blocks, .nat extra, .nat scale, listed] =>
    wellFormed (x < G.columns) "the table has no such query"
    let bans ← checkDrop facts x (← blocks.toNats) extra scale (← listed.toNats)
    return .searching scopes { facts with bans }
  | "orbit", [.nat x, .nat y, numbers] =>
    wellFormed (y < (G.column x).blocks) "the table has no such block"
    let bans ← checkOrbit facts x y (← numbers.toNats)
    return .searching scopes { facts with bans }
  | "symmetry", [rows, columns] =>
    return declare (← Symmetry.check G (← rows.toArray Json.toNat) (← columns.toArray Json.toNat))
  | "product", [word] =>
    return declare (← Symmetry.product facts.symmetries (← word.toNats))
  | "qed", [] => throw "the search leaves a case open"
  | _, _ => throw "this is no step of a search, or has the wrong arguments"

/-- Read steps until the outermost scope is refuted. -/
def checkSearch (G : Game) (U : Rat) (start : Cursor) : Checked (PLift (G.Unsolvable U) × Cursor) := do
  let mut cursor := start
  let mut state : SearchState G U := .searching .outermost .initial
  for _ in [:start.bytesLeft] do
    match state with
    | .complete unsolvable => return (⟨unsolvable⟩, cursor)
    | .searching scopes facts =>
      let (step, next) ← cursor.next
      state ← next.blame (checkStep scopes facts step)
      cursor := next
  throw "the file is cut short"

end Haystack
