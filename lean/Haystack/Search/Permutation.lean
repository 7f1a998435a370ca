import Haystack.Checked
import Haystack.Loops

/-! Permutations of the numbers below `n`, each stored with its inverse. -/

namespace Haystack

structure Permutation (n : Nat) where
  images : Array Nat
  preimages : Array Nat
  forth : ∀ i < n, images.getD i 0 < n ∧ preimages.getD (images.getD i 0) 0 = i
  back : ∀ i < n, preimages.getD i 0 < n ∧ images.getD (preimages.getD i 0) 0 = i

namespace Permutation

variable {n : Nat} (σ τ : Permutation n) {i : Nat}

@[inline] def image (i : Nat) : Nat := σ.images.getD i 0

def inverse : Permutation n := ⟨σ.preimages, σ.images, σ.back, σ.forth⟩

theorem image_lt (hi : i < n) : σ.image i < n := (σ.forth i hi).1

theorem inverse_image (hi : i < n) : σ.inverse.image (σ.image i) = i := (σ.forth i hi).2

theorem image_inverse (hi : i < n) : σ.image (σ.inverse.image i) = i := (σ.back i hi).2

/-- First `σ`, and then `τ`. -/
def andThen : Permutation n where
  images := tabulate n fun i => τ.image (σ.image i)
  preimages := tabulate n fun i => σ.inverse.image (τ.inverse.image i)
  forth i hi := by
    have middle := σ.image_lt hi
    have last := τ.image_lt middle
    simp only [tabulate_getD, inverse_image, hi, middle, last, and_self]
  back i hi := by
    have middle := τ.inverse.image_lt hi
    have last := σ.inverse.image_lt middle
    simp only [tabulate_getD, image_inverse, hi, middle, last, and_self]

theorem image_andThen (hi : i < n) : (σ.andThen τ).image i = τ.image (σ.image i) := tabulate_getD hi

/-- A permutation keeps the size of a set. -/
theorem countP_image (test : Nat → Bool) :
    (List.range n).countP (fun i => test (σ.image i)) = (List.range n).countP test := by
  have distinct : ((List.range n).map σ.image).Nodup :=
    List.pairwise_map.2 <| List.nodup_range.imp_of_mem fun hi hj differ equal =>
      differ (by rw [← σ.inverse_image (List.mem_range.1 hi), equal, σ.inverse_image (List.mem_range.1 hj)])
  have same : ((List.range n).map σ.image).Perm (List.range n) :=
    (List.perm_ext_iff_of_nodup distinct List.nodup_range).2 fun i => by
      simp only [List.mem_map, List.mem_range]
      exact ⟨fun ⟨j, hj, equal⟩ => equal ▸ σ.image_lt hj, fun hi => ⟨_, σ.inverse.image_lt hi, σ.image_inverse hi⟩⟩
  rw [← same.countP_eq test, List.countP_map]
  rfl

/-- The permutation with these images. -/
def check (n : Nat) (images : Array Nat) : Checked (Permutation n) := do
  let reason := "a symmetry is no permutation"
  wellFormed (images.size = n) reason
  let preimages := foldBelow (fun i found => found.setIfInBounds (images.getD i 0) i) n (Array.replicate n 0)
  let undoes (first second : Array Nat) := allBelow n fun i => first.getD i 0 < n ∧ second.getD (first.getD i 0) 0 = i
  let ⟨forth, back⟩ ← require (undoes images preimages ∧ undoes preimages images) reason
  return {
    images, preimages
    forth i hi := of_decide_eq_true (allBelow_iff.1 forth i hi)
    back i hi := of_decide_eq_true (allBelow_iff.1 back i hi) }

end Permutation
end Haystack
