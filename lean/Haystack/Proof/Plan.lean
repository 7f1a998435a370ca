import Haystack.Proof.Game

/-!
# Plans

In a solution, some response to each query removes at most k rows of S. So a tree of depth d finishes at most d·k.
-/

namespace Haystack

variable (G : Game)

/-- The non-empty blocks that a query leaves of some rows, in order. Query `columns + f` guesses row `f`. -/
def split (query : Nat) (rows : List Nat) : List (List Nat) :=
  if query < G.columns then
    let column := G.column query
    let labels := ((rows.map column.label).eraseDups.filter (· ≠ 0)).mergeSort
    labels.map fun label => rows.filter (column.label · = label)
  else
    [rows.filter (· ≠ query - G.columns)].filter (· ≠ [])

/-- Play a plan on the waiting sets, each with the number of queries that it may still take. -/
def play : (plan : List Nat) → (waiting : List (List Nat × Nat)) → Checked Unit
  | [], [] => .ok ()
  | [], _ :: _ => .error "the plan ends before every row is finished"
  | _ :: _, [] => .error "the plan goes on after every row is finished"
  | _ :: _, (_, 0) :: _ => .error "the plan is deeper than the upper bound"
  | query :: plan, (rows, depth + 1) :: waiting => play plan ((split G query rows).map (·, depth) ++ waiting)

variable {G} {U : Rat} {S : Nat → Bool} {k : Nat}

/-- A query removes at most k rows of a solution, and leaves the others in one block. -/
theorem exists_large_block (solution : G.Solution U S k) (query : Nat) {rows : List Nat}
    (subset : rows.Sublist (List.range G.rows)) :
    ∃ keep : Nat → Bool, rows.countP (fun f => S f && !keep f) ≤ k ∧
      (rows.filter keep ≠ [] → rows.filter keep ∈ split G query rows) := by
  by_cases isColumn : query < G.columns
  · obtain ⟨y, holds⟩ := solution.holds query isColumn
    refine ⟨(G.column query).has y, Nat.le_trans subset.countP_le holds, fun nonempty => ?_⟩
    rw [split, if_pos isColumn]
    exact List.mem_map.2 ⟨y + 1, by simpa [Column.has] using nonempty, rfl⟩
  · refine ⟨(· ≠ query - G.columns), ?_, fun nonempty => ?_⟩
    · have once := List.nodup_iff_count.1 (subset.nodup List.nodup_range) (query - G.columns)
      exact Nat.le_trans (List.countP_mono_left (by simp)) (Nat.le_trans once solution.k_pos)
    · rw [split, if_neg isColumn]
      exact List.mem_filter.2 ⟨List.mem_singleton_self _, decide_eq_true nonempty⟩

/-- If a plan finishes a set within a depth, then at most depth·k rows of that set are in a solution. -/
theorem play_sound (solution : G.Solution U S k) {plan : List Nat} {waiting : List (List Nat × Nat)}
    (played : play G plan waiting = .ok ()) {rows : List Nat} {depth : Nat} (member : (rows, depth) ∈ waiting)
    (subset : rows.Sublist (List.range G.rows)) : rows.countP S ≤ depth * k := by
  fun_induction play G plan waiting generalizing rows depth <;> try contradiction
  next query plan first left waiting ih =>
    obtain ⟨⟨⟩⟩ | later := List.mem_cons.1 member
    case inr => exact ih played (List.mem_append_right _ later) subset
    obtain ⟨keep, few, listed⟩ := exists_large_block solution query subset
    have kept : (first.filter keep).countP S ≤ left * k := by
      by_cases empty : first.filter keep = []
      · simp [empty]
      · exact ih played (List.mem_append_left _ (List.mem_map_of_mem (listed empty))) (List.filter_sublist.trans subset)
    rw [List.countP_eq_countP_filter_add first S keep, List.countP_filter (q := fun f => !keep f), Nat.succ_mul]
    omega

/-- `["plan", queries]`: a tree no deeper than the upper bound. -/
def checkPlan (G : Game) (goal : Goal) (U : Rat) (plan : List Nat) : Checked (PLift (G.Unsolvable U)) := do
  let queries := if goal = .guess then G.columns + G.rows else G.columns
  wellFormed (plan.all (· < queries)) "the plan asks a query that the table lacks"
  match played : play G plan [(List.range G.rows, U.num.toNat / U.den)] with
  | .error reason => throw reason
  | .ok () => return ⟨fun S k solution => by
      have small : G.size S ≤ _ := play_sound solution played (List.mem_singleton_self _) (.refl _)
      have large := solution.large
      have rounded := Nat.mul_div_le_mul_div_assoc k U.num.toNat U.den
      rw [Nat.mul_comm k, Nat.mul_comm k] at rounded
      unfold Game.quota at large
      omega⟩

end Haystack
