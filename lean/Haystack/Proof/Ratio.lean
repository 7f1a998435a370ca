import Haystack.Spec

/-! What the specification's `removed`, `k` and `HD` satisfy. Other files use these facts in place of the definitions. -/

namespace Haystack

theorem largest_le {α : Type} [Max α] [Zero α] [LE α] [Std.LawfulOrderSup α] {values : List α} {bound : α}
    (zero : 0 ≤ bound) (each : ∀ v ∈ values, v ≤ bound) : largest values ≤ bound := by
  induction values with
  | nil => exact zero
  | cons v rest ih => exact Std.max_le_iff.2 ⟨each v (by simp), ih fun w hw => each w (by simp [hw])⟩

theorem le_largest {α : Type} [Max α] [Zero α] [LE α] [Std.IsPreorder α] [Std.LawfulOrderSup α] {values : List α}
    {v : α} (member : v ∈ values) : v ≤ largest values := by
  induction member with
  | head => exact Std.left_le_max
  | tail _ _ ih => exact Std.le_trans ih Std.right_le_max

instance : Std.LawfulOrderSup Rat := ⟨by grind⟩

theorem least_spec {values : List Nat} (nonempty : values ≠ []) :
    least values ∈ values ∧ ∀ v ∈ values, least values ≤ v := by
  cases h : values.min? with
  | none => simp_all
  | some v => simpa [least, h] using List.min?_eq_some_iff.1 h

theorem mem_subsets {S all : List Nat} : S ∈ subsets all ↔ S.Sublist all := by
  induction all generalizing S with
  | nil => simp [subsets]
  | cons f rest ih => simp only [subsets, List.mem_append, List.mem_map, ih, List.sublist_cons_iff]; grind

variable {T : Table} {goal : Goal} {S : List Nat}

theorem column_mem_queries {x : Nat} : .column x ∈ queries T goal ↔ x < T.columns := by
  cases goal <;> simp [queries]

theorem guess_mem_queries {g : Nat} : .guess g ∈ queries T goal ↔ goal = .guess ∧ g < T.rows := by
  cases goal <;> simp [queries]

theorem removed_le (query : Query) {g : Nat} (hg : g < T.rows) :
    removed T goal S query ≤ S.countP fun f => !survives T goal query (response T g query) f :=
  (least_spec (by simp; omega)).2 _ (List.mem_map.2 ⟨g, List.mem_range.2 hg, rfl⟩)

/-- Some response to each query removes at most k(S) rows. -/
theorem exists_response (rows : 0 < T.rows) {query : Query} (member : query ∈ queries T goal) :
    ∃ y, S.countP (fun f => !survives T goal query y f) ≤ k T goal S := by
  have attained : removed T goal S query ∈ _ := (least_spec (by simp; omega)).1
  obtain ⟨g, -, equal⟩ := List.mem_map.1 attained
  exact ⟨response T g query, equal ▸ le_largest (List.mem_map_of_mem member)⟩

theorem k_le {bound : Nat} (each : ∀ query ∈ queries T goal, removed T goal S query ≤ bound) : k T goal S ≤ bound :=
  largest_le (Nat.zero_le _) (List.forall_mem_map.2 each)

theorem k_le_length (rows : 0 < T.rows) : k T goal S ≤ S.length :=
  k_le fun query _ => Nat.le_trans (removed_le query rows) List.countP_le_length

theorem Entry.below_irrefl (a : Entry) : a.below a = false := by
  cases a <;> simp [below, Rat.lt_irrefl]

theorem Entry.below_trans {a b c : Entry} : a.below b → b.below c → a.below c := by
  cases a <;> cases b <;> cases c <;> simp [below]; grind

theorem exists_maximum (row : Nat → Entry) (m : Nat) : ∃ x ≤ m, ∀ other ≤ m, (row x).below (row other) = false := by
  induction m with
  | zero => exact ⟨0, by simp [Entry.below_irrefl]⟩
  | succ m ih =>
    obtain ⟨x, hx, maximal⟩ := ih
    by_cases h : (row x).below (row (m + 1))
    · refine ⟨m + 1, by omega, fun other _ => ?_⟩
      have := Entry.below_trans (c := row other) h
      grind [Entry.below_irrefl]
    · exact ⟨x, by omega, by grind⟩

theorem exists_finishing (columns : 0 < T.columns) {f : Nat} (hf : f < T.rows) :
    ∃ query ∈ queries T goal, finishes T goal query f := by
  cases goal with
  | guess => exact ⟨.guess f, guess_mem_queries.2 ⟨rfl, hf⟩, by simp [finishes]⟩
  | max =>
    obtain ⟨x, hx, maximal⟩ := exists_maximum (T.entry f) (T.columns - 1)
    exact ⟨.column x, column_mem_queries.2 (by omega), by simp [finishes]; grind⟩

/-- Some query finishes each row, so HD never divides by 0. -/
theorem k_pos (columns : 0 < T.columns) (subset : S.Sublist (List.range T.rows)) (nonempty : S ≠ []) :
    0 < k T goal S := by
  obtain ⟨f, member⟩ := List.exists_mem_of_ne_nil S nonempty
  have hf := List.mem_range.1 (subset.subset member)
  obtain ⟨query, hq, finished⟩ := exists_finishing (goal := goal) columns hf
  obtain ⟨y, small⟩ := exists_response (S := S) (by omega) hq
  exact Nat.lt_of_lt_of_le (List.countP_pos_iff.2 ⟨f, member, by simp [survives, finished]⟩) small

/-- One set gives a lower bound. -/
theorem le_HD {lower : Rat} (columns : 0 < T.columns) (subset : S.Sublist (List.range T.rows)) (nonempty : S ≠ [])
    (reaches : lower * k T goal S ≤ S.length) : lower ≤ HD T goal := by
  have positive := Rat.natCast_pos.2 (k_pos (goal := goal) columns subset nonempty)
  have ratio : lower ≤ (S.length : Rat) / k T goal S := by rwa [← Rat.not_lt, Rat.div_lt_iff positive, Rat.not_lt]
  exact Rat.le_trans ratio (le_largest (List.mem_map.2 ⟨S, by simp [mem_subsets, subset, nonempty], rfl⟩))

/-- An upper bound must hold for every set. -/
theorem HD_le {upper : Rat} (columns : 0 < T.columns) (nonneg : 0 ≤ upper)
    (each : ∀ S, S.Sublist (List.range T.rows) → S ≠ [] → S.length ≤ upper * k T goal S) : HD T goal ≤ upper := by
  refine largest_le nonneg (List.forall_mem_map.2 fun S member => ?_)
  obtain ⟨subset, nonempty⟩ : S.Sublist (List.range T.rows) ∧ S ≠ [] := by simpa [mem_subsets] using member
  rw [← Rat.not_lt, Rat.lt_div_iff (Rat.natCast_pos.2 (k_pos columns subset nonempty)), Rat.not_lt]
  exact each S subset nonempty

end Haystack
