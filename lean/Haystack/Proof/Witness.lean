import Std.Data.HashSet
import Haystack.Proof.Ratio
import Haystack.Proof.Responses

/-! The lower bound: one set whose ratio reaches it. -/

namespace Haystack

variable {T : Table} {goal : Goal} (R : Responses T goal)

/-- A row in the largest block of `S`. Nothing is proved of this choice: a poor one only weakens the bound. -/
def commonestRow (S : List Nat) (x : Nat) : Nat := Id.run do
  let mut counts : Std.HashMap Nat Nat := {}
  let mut best := 0
  let mut bestCount := 0
  for f in S do
    let code := R.code x f
    let count := counts.getD code 0 + 1
    counts := counts.insert code count
    if code ≠ 0 ∧ count > bestCount then
      best := f
      bestCount := count
  return best

/-- The rows of `S` that column `x` removes when it answers as row `g` does, or more. -/
def removedLike (S : List Nat) (x g : Nat) : Nat :=
  let code := R.code x g
  S.countP fun f => code = 0 ∨ R.code x f ≠ code

/-- At least k(S). A guess removes one row. -/
def removalBound (S : List Nat) : Nat :=
  max 1 <| maxBelow T.columns fun x => removedLike R S x (commonestRow R S x % T.rows)

theorem removed_column_le {S : List Nat} (subset : S.Sublist (List.range T.rows)) {x g : Nat} (hx : x < T.columns)
    (hg : g < T.rows) : removed T goal S (.column x) ≤ removedLike R S x g := by
  refine Nat.le_trans (removed_le _ hg) (List.countP_mono_left fun f member => ?_)
  have hf := List.mem_range.1 (subset.subset member)
  have := R.finished hx hf
  have := R.alike hx hf hg
  simp only [survives, response]
  grind

theorem removed_guess_le {S : List Nat} (subset : S.Sublist (List.range T.rows)) {g : Nat} (hg : g < T.rows) :
    removed T .guess S (.guess g) ≤ 1 := by
  by_cases several : 1 < T.rows
  · obtain ⟨other, ho, differs⟩ : ∃ other < T.rows, other ≠ g := ⟨if g = 0 then 1 else 0, by grind⟩
    have once : S.count g ≤ 1 := List.nodup_iff_count.1 (subset.nodup List.nodup_range) g
    refine Nat.le_trans (removed_le _ ho) (Nat.le_trans (List.countP_mono_left fun f _ => ?_) once)
    simp only [survives, response, finishes]
    grind
  · have short := subset.length_le
    exact Nat.le_trans (removed_le _ hg) (Nat.le_trans List.countP_le_length (by grind))

theorem k_le_removalBound {S : List Nat} (subset : S.Sublist (List.range T.rows)) : k T goal S ≤ removalBound R S := by
  refine k_le fun query member => ?_
  cases query with
  | column x =>
    have hx := column_mem_queries.1 member
    refine Nat.le_trans (removed_column_le R subset hx (Nat.mod_lt (commonestRow R S x) R.rows_pos)) ?_
    exact Nat.le_trans (le_maxBelow (fun x => removedLike R S x (commonestRow R S x % T.rows)) hx) (Nat.le_max_right ..)
  | guess g =>
    obtain ⟨rfl, hg⟩ := guess_mem_queries.1 member
    exact Nat.le_trans (removed_guess_le subset hg) (Nat.le_max_left ..)

/-- `["witness", rows, weights]`: these rows reach the lower bound. -/
def checkWitness (rows : List Nat) (lower : Rat) : Checked (PLift (lower ≤ HD T goal)) := do
  let chosen := Std.HashSet.ofList rows
  let S := (List.range T.rows).filter chosen.contains
  wellFormed (S.length = rows.length) "the witness repeats a row, or names one that the table lacks"
  let ⟨nonempty⟩ ← require (S ≠ []) "the witness is empty"
  let ⟨positive, reaches⟩ ← require (0 < lower ∧ lower * removalBound R S ≤ S.length)
    "the witness does not reach the lower bound"
  have bound := Rat.natCast_le_natCast.2 (k_le_removalBound R (S := S) List.filter_sublist)
  return ⟨le_HD R.columns_pos List.filter_sublist nonempty
    (Rat.le_trans (Rat.mul_le_mul_of_nonneg_left bound (Rat.le_of_lt positive)) reaches)⟩

end Haystack
