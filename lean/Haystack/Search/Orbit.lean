import Std.Data.HashSet
import Haystack.Search.Facts

/-!
# Orbits

A symmetry that keeps the assumptions maps solutions to solutions. If the image of a banned block held in some
solution, the block itself would hold in that solution's preimage.
-/

namespace Haystack

variable {G : Game} {U : Rat} {A : Assumptions G U}

/-- A symmetry that keeps the assumptions. -/
structure Stabilizer (A : Assumptions G U) where
  symmetry : Symmetry G
  keeps : ∀ S k, A.MetBy S k → A.MetBy (symmetry.preimage S) k

def Stabilizer.check (A : Assumptions G U) (free : A.rows = []) (σ : Symmetry G) : Checked (Stabilizer A) := do
  let keepsBlock : Nat × Nat → Bool := fun (x, y) =>
    let column := G.column x
    allBelow G.rows fun f => column.has y (σ.rows.image f) = column.has y f
  let ⟨kept⟩ ← require (A.blocks.all keepsBlock) "a symmetry moves an assumed block"
  return ⟨σ, fun S k met => {
    solution := σ.solution_preimage met.solution
    blocks x y member := by
      have same := allBelow_iff.1 (List.all_eq_true.1 kept _ member)
      exact Nat.le_trans (σ.outside_preimage S fun f hf => by simp [of_decide_eq_true (same f hf)]) (met.blocks x y member)
    rows := by simp [free]
    mostK := met.mostK }⟩

structure BannedBlock (A : Assumptions G U) where
  x : Nat
  y : Nat
  x_lt : x < G.columns
  banned : A.Banned x y

/-- The image of a banned block. One of its rows tells which block that is, and an empty block is its column's only one. -/
def BannedBlock.image (block : BannedBlock A) (stabilizer : Stabilizer A) : Checked (BannedBlock A) :=
  let σ := stabilizer.symmetry
  let source := G.column block.x
  let target := G.column (σ.columns.image block.x)
  let imageIs (y : Nat) (contains : ∀ f < G.rows, target.has y (σ.rows.image f) → source.has block.y f) : BannedBlock A :=
    ⟨σ.columns.image block.x, y, σ.columns.image_lt block.x_lt, fun S k met holds =>
      block.banned _ k (stabilizer.keeps S k met) (Nat.le_trans (σ.outside_preimage S contains) holds)⟩
  match found : findBelow G.rows (source.has block.y) with
  | some g => .ok <| imageIs (target.label (σ.rows.image g) - 1) fun f hf => by
      obtain ⟨hg, inside⟩ := findBelow_some found
      have := σ.finished block.x_lt hg
      have := σ.together block.x_lt hf hg
      simp only [Column.has, source, target] at inside ⊢
      grind
  | none => do
    let ⟨empty⟩ ← require (allBelow G.rows (!target.has 0 ·)) "the image of an empty block is not empty"
    return imageIs 0 fun f hf inside => by simpa [inside] using allBelow_iff.1 empty _ (σ.rows.image_lt hf)

/-- `["orbit", x, y, symmetries]`: the images of a banned block are banned too. -/
def checkOrbit (facts : Facts A) (x y : Nat) (numbers : List Nat) : Checked (Bans A) := do
  let ⟨x_lt, listed⟩ ← require (x < G.columns ∧ facts.bans.contains x y) "the orbit starts from a block that is not refuted"
  let ⟨free⟩ ← require (A.rows = []) "an orbit is taken while a row is forced in"
  let stabilizers ← numbers.eraseDups.mapM fun number => do
    Stabilizer.check A free (← Symmetry.cited facts.symmetries number)
  let mut bans := facts.bans
  let mut waiting : List (BannedBlock A) := [⟨x, y, x_lt, facts.bans.sound x y listed⟩]
  let mut reached : Std.HashSet (Nat × Nat) := {(x, y)}
  for _ in [:G.columns * G.rows] do
    let block :: rest := waiting | break
    waiting := rest
    bans := bans.insert block.x block.y block.banned
    for stabilizer in stabilizers do
      let image ← block.image stabilizer
      unless reached.contains (image.x, image.y) do
        reached := reached.insert (image.x, image.y)
        waiting := image :: waiting
  return bans

end Haystack
