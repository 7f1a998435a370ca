import Haystack.Proof.Ratio
import Haystack.Proof.Responses

/-!
# Blocks and solutions

A plan and a search both show that there is no *solution*: a k ≥ 1 and a set S of more than U·k rows, such that every
column has a block that *holds*, which means that at most k rows of S lie outside it. Then HD ≤ U.
-/

namespace Haystack

/-- The blocks of one column. A row's label is `y + 1` if it is in block `y`, and 0 if it is finished. -/
structure Column where
  labels : Array Nat
  blocks : Nat
  blocks_pos : 0 < blocks
  labels_le : ∀ f, labels.getD f 0 ≤ blocks

@[inline] def Column.label (column : Column) (f : Nat) : Nat := column.labels.getD f 0

@[inline] def Column.has (column : Column) (y f : Nat) : Bool := column.label f = y + 1

/-- The blocks of every column, each worked out when it is first used. -/
structure Game where
  rows : Nat
  columns : Nat
  cache : Array (Thunk Column)

namespace Game

variable (G : Game)

def column (x : Nat) : Column :=
  if h : x < G.cache.size then G.cache[x].get else ⟨#[], 1, by omega, by simp⟩

def size (S : Nat → Bool) : Nat := (List.range G.rows).countP S

/-- The rows of `S` outside block `y` of column `x`. -/
def outside (S : Nat → Bool) (x y : Nat) : Nat := G.size fun f => S f && !(G.column x).has y f

theorem size_le {S S' : Nat → Bool} (subset : ∀ f < G.rows, S f → S' f) : G.size S ≤ G.size S' :=
  List.countP_mono_left fun f member => subset f (List.mem_range.1 member)

/-- The fewest rows that are more than U·k. -/
def quota (U : Rat) (k : Nat) : Nat := U.num.toNat * k / U.den + 1

/-- A counterexample to HD ≤ U. Guesses need no block, since each removes one row and k ≥ 1. -/
structure Solution (U : Rat) (S : Nat → Bool) (k : Nat) : Prop where
  k_pos : 0 < k
  k_le : k ≤ G.rows
  large : quota U k ≤ G.size S
  holds : ∀ x < G.columns, ∃ y, G.outside S x y ≤ k

def Unsolvable (U : Rat) : Prop := ∀ S k, ¬G.Solution U S k

theorem quota_le {U : Rat} {k size : Nat} (nonneg : 0 ≤ U) (more : U * k < size) : quota U k ≤ size := by
  have fraction : U * U.den = (U.num.toNat : Nat) := by
    rw [← Rat.intCast_natCast U.num.toNat, Int.toNat_of_nonneg (Rat.num_nonneg.2 nonneg)]
    have cancel := Rat.div_mul_cancel (a := U.num) (b := U.den) (by simp [U.den_nz])
    rwa [← Rat.mkRat_eq_div, Rat.mkRat_self] at cancel
  have scaled := Rat.mul_lt_mul_of_pos_right more (Rat.natCast_pos.2 U.den_pos)
  apply (Nat.div_lt_iff_lt_mul U.den_pos).2
  rw [← Rat.natCast_lt_natCast, Rat.natCast_mul, Rat.natCast_mul, ← fraction]
  grind

theorem size_of_sublist {S : List Nat} (subset : S.Sublist (List.range G.rows)) (test : Nat → Bool) :
    G.size (fun f => S.contains f && test f) = S.countP test := by
  have same : ((List.range G.rows).filter S.contains).Perm S :=
    (List.perm_ext_iff_of_nodup (List.nodup_range.filter _) (subset.nodup List.nodup_range)).2 fun f => by
      simpa using fun member => List.mem_range.1 (subset.subset member)
  simp only [size, ← same.countP_eq, List.countP_filter, Bool.and_comm]

end Game

variable {T : Table} {goal : Goal} (R : Responses T goal)

/-- How many blocks a column has, and the label of each code: blocks come in the order of their entries.

Nothing is proved of this numbering. A wrong one could only merge blocks, which makes solutions more, never fewer. -/
def numbering (codes : Array Nat) : Nat × Std.HashMap Nat Nat :=
  let present := codes.foldl (fun seen code => seen.insertIfNew code ()) ({} : Std.HashMap Nat Unit)
  let ascending := (present.erase 0).keys.mergeSort
  (ascending.length, .ofList (ascending.zipIdx 1))

def Responses.column (x : Nat) : Column :=
  let codes := tabulate T.rows (R.code x)
  let (count, labelOf) := numbering codes
  let blocks := max 1 count
  { blocks
    labels := codes.map fun code => if code = 0 then 0 else min blocks (max 1 (labelOf.getD code 0))
    blocks_pos := by omega
    labels_le := by simp only [Array.getD_eq_getD_getElem?]; grind }

def Responses.game : Game where
  rows := T.rows
  columns := T.columns
  cache := tabulate T.columns fun x => Thunk.mk fun _ => R.column x

/-- The rows that survive one response lie in one block. -/
theorem Responses.exists_block {x : Nat} (hx : x < T.columns) (response : Entry) :
    ∃ y, ∀ f < T.rows, survives T goal (.column x) response f → (R.game.column x).has y f := by
  have cached : R.game.column x = R.column x := by simp [Game.column, game, tabulate, hx, Thunk.get]
  by_cases some : ∃ g < T.rows, survives T goal (.column x) response g
  · obtain ⟨g, hg, survivor⟩ := some
    refine ⟨(R.column x).label g - 1, fun f hf survived => ?_⟩
    have equal : R.code x f = R.code x g ∧ R.code x g ≠ 0 := by
      have := R.finished hx hf
      have := R.finished hx hg
      have := R.alike hx hf hg
      simp only [survives, Haystack.response] at survivor survived
      grind
    simp [cached, Column.has, Column.label, column, tabulate, hf, hg, equal]
    omega
  · exact ⟨0, by grind⟩

/-- A set whose ratio is above U is a solution, with k = k(S). -/
theorem HD_le_of_unsolvable {U : Rat} (nonneg : 0 ≤ U) (unsolvable : R.game.Unsolvable U) : HD T goal ≤ U := by
  refine HD_le R.columns_pos nonneg fun S subset nonempty => Rat.not_lt.1 fun more => ?_
  refine unsolvable S.contains (k T goal S) ⟨k_pos R.columns_pos subset nonempty, ?_, ?_, fun x hx => ?_⟩
  · exact Nat.le_trans (k_le_length R.rows_pos) (by simpa [Responses.game] using subset.length_le)
  · have size : R.game.size S.contains = S.length := by
      simpa only [Bool.and_true, List.countP_true] using R.game.size_of_sublist subset fun _ => true
    exact size ▸ Game.quota_le nonneg more
  · obtain ⟨response, small⟩ := exists_response (S := S) (goal := goal) R.rows_pos (column_mem_queries.2 hx)
    obtain ⟨y, covers⟩ := R.exists_block hx response
    rw [← R.game.size_of_sublist subset] at small
    refine ⟨y, Nat.le_trans (R.game.size_le fun f hf => ?_) small⟩
    have := covers f hf
    grind

end Haystack
