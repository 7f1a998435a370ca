import Std.Data.TreeMap
import Haystack.Search.Symmetry

/-! What a search assumes, and what it knows. Each fact is true of every solution that meets the assumptions. -/

namespace Haystack

/-- What the open scopes assume of a solution to the game `G` with the upper bound `U`. -/
structure Assumptions (G : Game) (U : Rat) where
  /-- A column, and its block that holds. -/
  blocks : List (Nat × Nat) := []
  /-- Rows that are in S. -/
  rows : List Nat := []
  mostK : Nat := G.rows

variable {G : Game} {U : Rat}

namespace Assumptions

variable (A : Assumptions G U)

structure MetBy (S : Nat → Bool) (k : Nat) : Prop where
  solution : G.Solution U S k
  blocks : ∀ x y, (x, y) ∈ A.blocks → G.outside S x y ≤ k
  rows : ∀ f ∈ A.rows, S f
  mostK : k ≤ A.mostK

def Refuted : Prop := ∀ S k, ¬A.MetBy S k

/-- Block `y` of column `x` holds in no solution. -/
def Banned (x y : Nat) : Prop := ∀ S k, A.MetBy S k → ¬G.outside S x y ≤ k

end Assumptions

/-- For each column, a bit mask of banned blocks. A tree shares its nodes with the copies that outer scopes keep. -/
structure Bans (A : Assumptions G U) where
  masks : Std.TreeMap Nat Nat
  sound : ∀ x y, (masks.getD x 0).testBit y → A.Banned x y

namespace Bans

variable {A : Assumptions G U} (bans : Bans A)

def contains (x y : Nat) : Bool := (bans.masks.getD x 0).testBit y

def insert (x y : Nat) (banned : A.Banned x y) : Bans A where
  masks := bans.masks.insert x (bans.masks.getD x 0 ||| 1 <<< y)
  sound x' y' listed := by
    have := bans.sound x' y'
    rw [Std.TreeMap.getD_insert, Nat.one_shiftLeft] at listed
    grind [Nat.compare_eq_eq]

end Bans

/-- What is known of whether a row is in S. -/
inductive Status
  | free
  | forcedIn
  | forcedOut
  deriving DecidableEq

def Status.Allows : Status → (inside : Bool) → Prop
  | .free, _ => True
  | .forcedIn, inside => inside = true
  | .forcedOut, inside => inside = false

/-- What is known inside a scope, and the symmetries that are declared so far. -/
structure Facts (A : Assumptions G U) where
  leastK : Nat
  status : Array Status
  bans : Bans A
  symmetries : Array (Symmetry G)
  leastK_le : ∀ S k, A.MetBy S k → leastK ≤ k
  status_sound : ∀ S k, A.MetBy S k → ∀ f, (status.getD f .free).Allows (S f)

namespace Facts

variable {A : Assumptions G U} (facts : Facts A)

def initial : Facts ({} : Assumptions G U) where
  leastK := 1
  status := .replicate G.rows .free
  bans := ⟨{}, by simp⟩
  symmetries := #[]
  leastK_le _ _ met := met.solution.k_pos
  status_sound _ _ _ _ := by simp only [Array.getD_eq_getD_getElem?]; grind [Status.Allows]

/-- Facts stay true under more assumptions. -/
def narrow {B : Assumptions G U} (implies : ∀ S k, B.MetBy S k → A.MetBy S k) : Facts B where
  leastK := facts.leastK
  status := facts.status
  bans := ⟨facts.bans.masks, fun x y listed S k met => facts.bans.sound x y listed S k (implies S k met)⟩
  symmetries := facts.symmetries
  leastK_le S k met := facts.leastK_le S k (implies S k met)
  status_sound S k met := facts.status_sound S k (implies S k met)

/-- Record that a row is in S, or that it is out. -/
def force (f : Nat) (status : Status) (forced : ∀ S k, A.MetBy S k → status.Allows (S f)) : Facts A :=
  { facts with
    status := facts.status.setIfInBounds f status
    status_sound := fun S k met g => by
      have := facts.status_sound S k met g
      have := forced S k met
      simp only [Array.getD_eq_getD_getElem?] at *
      grind }

end Facts
end Haystack
