/-! Loops over the numbers below `n`, which compile to plain loops, and what each computes. -/

namespace Haystack

@[specialize] def foldBelow {α : Type} (step : Nat → α → α) : Nat → α → α
  | 0, state => state
  | n + 1, state => foldBelow step n (step n state)

@[inline] def sumBelow (n : Nat) (term : Nat → Nat) : Nat := foldBelow (fun i sum => sum + term i) n 0

@[inline] def maxBelow (n : Nat) (term : Nat → Nat) : Nat := foldBelow (fun i most => max most (term i)) n 0

@[specialize] def allBelow (n : Nat) (test : Nat → Bool) : Bool :=
  match n with
  | 0 => true
  | n + 1 => test n && allBelow n test

@[specialize] def findBelow (n : Nat) (test : Nat → Bool) : Option Nat :=
  match n with
  | 0 => none
  | n + 1 => if test n then some n else findBelow n test

/-- For each key below `size`, the sum of the terms that have it. -/
@[inline] def sumsByKey (size n : Nat) (key term : Nat → Nat) : Array Nat :=
  foldBelow (fun i sums => sums.modify (key i) (· + term i)) n (Array.replicate size 0)

variable {n : Nat} {term other : Nat → Nat}

theorem allBelow_iff {test : Nat → Bool} : allBelow n test ↔ ∀ i < n, test i := by
  induction n <;> grind [allBelow]

theorem findBelow_some {test : Nat → Bool} {i : Nat} : findBelow n test = some i → i < n ∧ test i := by
  induction n <;> grind [findBelow]

@[simp] theorem sumBelow_zero : sumBelow 0 term = 0 := rfl

theorem sumBelow_succ : sumBelow (n + 1) term = sumBelow n term + term n := by
  have shift (n start : Nat) :
      foldBelow (fun i sum => sum + term i) n start = foldBelow (fun i sum => sum + term i) n 0 + start := by
    induction n generalizing start with
    | zero => simp [foldBelow]
    | succ n ih => rw [foldBelow, ih, foldBelow, ih (0 + _)]; omega
  rw [sumBelow, foldBelow, shift, Nat.zero_add, sumBelow]

theorem sumBelow_le (each : ∀ i < n, term i ≤ other i) : sumBelow n term ≤ sumBelow n other := by
  induction n <;> grind [sumBelow_succ, sumBelow_zero]

theorem sumBelow_add : sumBelow n (fun i => term i + other i) = sumBelow n term + sumBelow n other := by
  induction n <;> grind [sumBelow_succ, sumBelow_zero]

theorem sumBelow_const (c : Nat) : sumBelow n (fun _ => c) = c * n := by
  induction n <;> grind [sumBelow_succ, sumBelow_zero]

theorem sumBelow_ite (test : Nat → Bool) (c : Nat) :
    sumBelow n (fun i => if test i then c else 0) = c * (List.range n).countP test := by
  induction n with
  | zero => simp
  | succ n ih => rw [sumBelow_succ, ih, List.range_succ, List.countP_append]; cases h : test n <;> simp [h, Nat.mul_add]

theorem maxBelow_succ : maxBelow (n + 1) term = max (maxBelow n term) (term n) := by
  have shift (n start : Nat) : foldBelow (fun i most => max most (term i)) n start
      = max (foldBelow (fun i most => max most (term i)) n 0) start := by
    induction n generalizing start with
    | zero => simp [foldBelow]
    | succ n ih => rw [foldBelow, ih, foldBelow, ih (max 0 _)]; omega
  rw [maxBelow, foldBelow, shift, Nat.zero_max, maxBelow]

theorem maxBelow_le_iff {bound : Nat} : maxBelow n term ≤ bound ↔ ∀ i < n, term i ≤ bound := by
  induction n with
  | zero => simp [maxBelow, foldBelow]
  | succ n ih => rw [maxBelow_succ, Nat.max_le, ih]; grind

theorem le_maxBelow (term : Nat → Nat) {i : Nat} (hi : i < n) : term i ≤ maxBelow n term :=
  maxBelow_le_iff.1 (Nat.le_refl _) i hi

theorem sumsByKey_getD {size c : Nat} (key : Nat → Nat) (hc : c < size) :
    (sumsByKey size n key term).getD c 0 = sumBelow n fun i => if key i = c then term i else 0 := by
  have general (n : Nat) (start : Array Nat) (fits : c < start.size) :
      (foldBelow (fun i sums => sums.modify (key i) (· + term i)) n start).getD c 0
        = start.getD c 0 + sumBelow n fun i => if key i = c then term i else 0 := by
    induction n generalizing start with
    | zero => simp [foldBelow]
    | succ n ih => rw [foldBelow, ih _ (by simpa), sumBelow_succ]; clear ih; simp only [Array.getD_eq_getD_getElem?]; grind
  rw [sumsByKey, general _ _ (by simpa)]
  simp [hc]

/-- The array of a function's first `n` values. -/
@[inline] def tabulate {α : Type} (n : Nat) (value : Nat → α) : Array α := Array.ofFn fun i : Fin n => value i

theorem tabulate_getD {α : Type} {value : Nat → α} {i : Nat} {default : α} (hi : i < n) :
    (tabulate n value).getD i default = value i := by
  simp [tabulate, hi]

end Haystack
