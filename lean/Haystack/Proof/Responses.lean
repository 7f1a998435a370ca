import Haystack.Checked
import Haystack.Loops
import Haystack.Read.Table

/-! The responses of a stored table as small numbers, which are quick to compare. -/

namespace Haystack

/-- `code x f` is 0 if column `x` finishes row `f`. The codes of other rows are equal just when their entries are. -/
structure Responses (T : Table) (goal : Goal) where
  code : Nat → Nat → Nat
  rows_pos : 0 < T.rows
  columns_pos : 0 < T.columns
  finished : ∀ {x f}, x < T.columns → f < T.rows → (code x f = 0 ↔ finishes T goal (.column x) f)
  alike : ∀ {x f g}, x < T.columns → f < T.rows → g < T.rows → code x f ≠ 0 → code x g ≠ 0 →
    (code x f = code x g ↔ T.entry f x = T.entry g x)

namespace StoredTable

variable (stored : StoredTable)

/-- Each row's largest index. -/
def maxima : Array Nat := tabulate stored.rows fun f => maxBelow stored.columns.size (stored.index f)

theorem maxima_le_iff {f bound : Nat} (hf : f < stored.rows) :
    stored.maxima.getD f 0 ≤ bound ↔ ∀ x < stored.columns.size, stored.index f x ≤ bound := by
  rw [maxima, tabulate_getD hf, maxBelow_le_iff]

/-- The numbers ascend, so their indices compare as they do. -/
theorem number_lt_iff {i j : Nat} (hi : i < stored.numbers.size) (hj : j < stored.numbers.size) :
    stored.numbers[i] < stored.numbers[j] ↔ i < j := by
  have ascend (i j : Nat) (hj : j < stored.numbers.size) (less : i < j) : stored.numbers[i] < stored.numbers[j] := by
    induction j with
    | zero => omega
    | succ j ih => have := stored.ascending j hj; grind
  have := ascend i j hj
  have := ascend j i hi
  grind

theorem value_inj {i j : Nat} (hi : i < stored.values) (hj : j < stored.values) :
    stored.value i = stored.value j ↔ i = j := by
  refine ⟨fun equal => ?_, congrArg _⟩
  unfold value at equal
  unfold values at hi hj
  split at equal <;> split at equal
  next hi hj =>
    have := stored.number_lt_iff hi hj
    have := stored.number_lt_iff hj hi
    grind
  · contradiction
  · contradiction
  · have := stored.distinct (i - stored.numbers.size) (j - stored.numbers.size)
    grind

/-- Under `max`, a column finishes a row just when it holds the row's largest index. -/
theorem finishes_max {x f : Nat} (hx : x < stored.columns.size) (hf : f < stored.rows)
    (numeric : ∀ x < stored.columns.size, stored.index f x < stored.numbers.size) :
    finishes stored.table .max (.column x) f ↔ stored.maxima.getD f 0 ≤ stored.index f x := by
  simp only [finishes, table, List.all_eq_true, List.mem_range, stored.maxima_le_iff hf]
  refine forall_congr' fun other => imp_congr_right fun h => ?_
  simp [value, numeric x hx, numeric other h, Entry.below, stored.number_lt_iff]

/-- A row's code is its index plus 1, or 0 if the column finishes it. -/
def responses (goal : Goal) : Checked (Responses stored.table goal) := do
  let maxima := stored.maxima
  let ⟨rows_pos, columns_pos⟩ := stored.nonempty
  let ⟨known⟩ ← require (allBelow stored.rows (maxima.getD · 0 < stored.values))
    "a column names a value that the table lacks"
  let ⟨numeric⟩ ← require (goal = .max → stored.texts.size = 0) "the goal max needs one number in each cell"
  have known {x f : Nat} (hx : x < stored.columns.size) (hf : f < stored.rows) : stored.index f x < stored.values :=
    Nat.lt_of_le_of_lt ((stored.maxima_le_iff hf).1 (Nat.le_refl _) x hx) (of_decide_eq_true (allBelow_iff.1 known f hf))
  return {
    code x f := if goal = .max ∧ maxima.getD f 0 ≤ stored.index f x then 0 else stored.index f x + 1
    rows_pos, columns_pos
    finished {x f} hx hf := by
      cases goal with
      | guess => simp [finishes]
      | max =>
        rw [stored.finishes_max hx hf fun x hx => by simpa [values, numeric] using known hx hf]
        grind
    alike {x f g} hx hf hg := by
      have := stored.value_inj (known hx hf) (known hx hg)
      simp only [table]
      grind }

end StoredTable
end Haystack
