import Haystack.Proof.Game
import Haystack.Search.Permutation

/-! Symmetries of the game, the two steps that declare them, and why they map solutions to solutions. -/

namespace Haystack

/-- Permutations of the rows and the columns that carry finished rows to finished rows, and blocks to blocks. -/
structure Symmetry (G : Game) where
  rows : Permutation G.rows
  columns : Permutation G.columns
  finished : ∀ {x f}, x < G.columns → f < G.rows →
    ((G.column (columns.image x)).label (rows.image f) = 0 ↔ (G.column x).label f = 0)
  together : ∀ {x f g}, x < G.columns → f < G.rows → g < G.rows →
    ((G.column (columns.image x)).label (rows.image f) = (G.column (columns.image x)).label (rows.image g) ↔
      (G.column x).label f = (G.column x).label g)

namespace Symmetry

variable {G : Game} (σ τ : Symmetry G)

def inverse : Symmetry G where
  rows := σ.rows.inverse
  columns := σ.columns.inverse
  finished hx hf := by
    rw [← σ.finished (σ.columns.inverse.image_lt hx) (σ.rows.inverse.image_lt hf),
      σ.columns.image_inverse hx, σ.rows.image_inverse hf]
  together hx hf hg := by
    rw [← σ.together (σ.columns.inverse.image_lt hx) (σ.rows.inverse.image_lt hf) (σ.rows.inverse.image_lt hg),
      σ.columns.image_inverse hx, σ.rows.image_inverse hf, σ.rows.image_inverse hg]

def andThen : Symmetry G where
  rows := σ.rows.andThen τ.rows
  columns := σ.columns.andThen τ.columns
  finished hx hf := by
    simp only [Permutation.image_andThen, hx, hf]
    rw [τ.finished (σ.columns.image_lt hx) (σ.rows.image_lt hf), σ.finished hx hf]
  together hx hf hg := by
    simp only [Permutation.image_andThen, hx, hf, hg]
    rw [τ.together (σ.columns.image_lt hx) (σ.rows.image_lt hf) (σ.rows.image_lt hg), σ.together hx hf hg]

/-- Whether one renaming of labels, which keeps 0, turns each row's label into that of the row's image. -/
def relabels (n : Nat) (rows : Permutation n) (source target : Column) : Bool :=
  let renamed := foldBelow (fun f found => found.setIfInBounds (source.label f) (target.label (rows.image f))) n
    (Array.replicate (source.blocks + 1) 0)
  renamed.getD 0 0 = 0 && allBelow n fun f => renamed.getD (source.label f) 0 = target.label (rows.image f)

theorem relabels_sound {n : Nat} {rows : Permutation n} {source target : Column} (checked : relabels n rows source target) :
    ∃ rename : Nat → Nat, rename 0 = 0 ∧ ∀ f < n, rename (source.label f) = target.label (rows.image f) := by
  simp only [relabels, Bool.and_eq_true, allBelow_iff, decide_eq_true_eq] at checked
  exact ⟨(Array.getD _ · 0), checked⟩

/-- `["symmetry", rows, queries]`: tested on the whole table, in both directions. -/
def check (G : Game) (rowImages columnImages : Array Nat) : Checked (Symmetry G) := do
  let rows ← Permutation.check G.rows rowImages
  let columns ← Permutation.check G.columns columnImages
  let carries (x : Nat) :=
    let source := G.column x
    let target := G.column (columns.image x)
    relabels G.rows rows source target && relabels G.rows rows.inverse target source
  let ⟨carried⟩ ← require (allBelow G.columns carries) "a symmetry does not carry blocks to blocks"
  have renamings {x : Nat} (hx : x < G.columns) : ∃ forth back : Nat → Nat, forth 0 = 0 ∧ back 0 = 0 ∧ ∀ f < G.rows,
      forth ((G.column x).label f) = (G.column (columns.image x)).label (rows.image f) ∧
      back ((G.column (columns.image x)).label (rows.image f)) = (G.column x).label f := by
    have both := Bool.and_eq_true_iff.1 (allBelow_iff.1 carried x hx)
    obtain ⟨forth, forth_zero, forth_label⟩ := relabels_sound both.1
    obtain ⟨back, back_zero, back_label⟩ := relabels_sound both.2
    exact ⟨forth, back, forth_zero, back_zero, fun f hf =>
      ⟨forth_label f hf, by rw [back_label _ (rows.image_lt hf), rows.inverse_image hf]⟩⟩
  return {
    rows, columns
    finished hx hf := by
      obtain ⟨forth, back, _, _, renames⟩ := renamings hx
      have := renames _ hf
      grind
    together hx hf hg := by
      obtain ⟨forth, back, _, _, renames⟩ := renamings hx
      have := renames _ hf
      have := renames _ hg
      grind }

def cited (known : Array (Symmetry G)) (number : Nat) : Checked (Symmetry G) :=
  match known[number]? with
  | some σ => .ok σ
  | none => .error "a step cites a symmetry that is not declared"

/-- `["product", word]`: known symmetries from left to right. The letter 2i is the i-th, and 2i + 1 its inverse. -/
def product (known : Array (Symmetry G)) (word : List Nat) : Checked (Symmetry G) := do
  let factor (letter : Nat) := do
    let σ ← cited known (letter / 2)
    return if letter % 2 = 1 then σ.inverse else σ
  let first :: rest ← word.mapM factor | throw "a product is empty"
  return rest.foldl andThen first

/-- The rows whose images are in `S`. -/
def preimage (S : Nat → Bool) (f : Nat) : Bool := S (σ.rows.image f)

/-- If a block holds for `S`, then one that contains its preimage holds for the preimage of `S`. -/
theorem outside_preimage (S : Nat → Bool) {x y x' y' : Nat}
    (contains : ∀ f < G.rows, (G.column x').has y' (σ.rows.image f) → (G.column x).has y f) :
    G.outside (σ.preimage S) x y ≤ G.outside S x' y' := by
  refine Nat.le_trans (G.size_le fun f hf => ?_) (Nat.le_of_eq (σ.rows.countP_image _))
  have := contains f hf
  grind [preimage]

/-- The preimage of a solution is a solution. -/
theorem solution_preimage {U : Rat} {S : Nat → Bool} {k : Nat} (solution : G.Solution U S k) :
    G.Solution U (σ.preimage S) k := by
  refine { solution with large := ?_, holds := fun x hx => ?_ }
  · exact Nat.le_trans solution.large (Nat.le_of_eq (σ.rows.countP_image S).symm)
  obtain ⟨y', holds⟩ := solution.holds _ (σ.columns.image_lt hx)
  suffices ∃ y, ∀ f < G.rows, (G.column (σ.columns.image x)).has y' (σ.rows.image f) → (G.column x).has y f from
    this.imp fun y contains => Nat.le_trans (σ.outside_preimage S contains) holds
  by_cases nonempty : ∃ g < G.rows, (G.column (σ.columns.image x)).has y' (σ.rows.image g)
  · obtain ⟨g, hg, inside⟩ := nonempty
    refine ⟨(G.column x).label g - 1, fun f hf => ?_⟩
    have := σ.finished hx hg
    have := σ.together hx hf hg
    grind [Column.has]
  · exact ⟨0, by grind⟩

end Symmetry
end Haystack
