import Haystack.Search.Facts

/-! Scopes. Each makes one assumption. Once it is refuted, the facts from before it return, and gain its negation. -/

namespace Haystack

variable {G : Game} {U : Rat} {A : Assumptions G U}

/-- What the steps `assume`, `upto` and `with` suppose. -/
inductive Hypothesis
  | holds (x y : Nat)
  | upto (limit : Nat)
  | withRow (f : Nat)

def Hypothesis.TrueOf (G : Game) (S : Nat → Bool) (k : Nat) : Hypothesis → Prop
  | .holds x y => G.outside S x y ≤ k
  | .upto limit => k ≤ limit
  | .withRow f => S f

def Assumptions.add (A : Assumptions G U) : Hypothesis → Assumptions G U
  | .holds x y => { A with blocks := (x, y) :: A.blocks }
  | .upto limit => { A with mostK := min limit A.mostK }
  | .withRow f => { A with rows := f :: A.rows }

theorem Assumptions.metBy_add {hypothesis : Hypothesis} {S : Nat → Bool} {k : Nat} :
    (A.add hypothesis).MetBy S k ↔ A.MetBy S k ∧ hypothesis.TrueOf G S k := by
  cases hypothesis <;> simp only [add, Hypothesis.TrueOf]
  all_goals
    refine ⟨fun ⟨solution, _, _, _⟩ => ⟨⟨solution, ?_, ?_, ?_⟩, ?_⟩, fun ⟨⟨solution, _, _, _⟩, _⟩ => ⟨solution, ?_, ?_, ?_⟩⟩
    all_goals grind

/-- The facts inside a new scope. -/
def Facts.suppose (facts : Facts A) (hypothesis : Hypothesis) : Facts (A.add hypothesis) :=
  let inner : Facts (A.add hypothesis) := facts.narrow fun _ _ met => (Assumptions.metBy_add.1 met).1
  match hypothesis, inner with
  | .withRow f, inner => inner.force f .forcedIn fun _ _ met => (Assumptions.metBy_add.1 met).2
  | _, inner => inner

/-- The facts after a scope. -/
def Facts.negate (facts : Facts A) (hypothesis : Hypothesis) (refuted : (A.add hypothesis).Refuted) : Facts A :=
  have fails (S k) (met : A.MetBy S k) : ¬hypothesis.TrueOf G S k :=
    fun supposed => refuted S k (Assumptions.metBy_add.2 ⟨met, supposed⟩)
  match hypothesis, fails with
  | .holds x y, fails => { facts with bans := facts.bans.insert x y fails }
  | .upto limit, fails => { facts with leastK := limit + 1, leastK_le := fun S k met => Nat.not_le.1 (fails S k met) }
  | .withRow f, fails => facts.force f .forcedOut fun S k met => Bool.eq_false_iff.2 (fails S k met)

/-- How the assumptions arose, with the facts from just before each was made. -/
inductive Scopes : Assumptions G U → Type
  | outermost : Scopes {}
  | inside {A : Assumptions G U} (outer : Scopes A) (before : Facts A) (hypothesis : Hypothesis) :
    Scopes (A.add hypothesis)

inductive SearchState (G : Game) (U : Rat)
  | searching {A : Assumptions G U} (scopes : Scopes A) (facts : Facts A)
  | complete (unsolvable : G.Unsolvable U)

def Scopes.enter (scopes : Scopes A) (facts : Facts A) (hypothesis : Hypothesis) : SearchState G U :=
  .searching (scopes.inside facts hypothesis) (facts.suppose hypothesis)

/-- Close the innermost scope. If that is the outermost, the proof is complete. -/
def Scopes.refute : {A : Assumptions G U} → Scopes A → A.Refuted → SearchState G U
  | _, .outermost, refuted => .complete fun S k solution => refuted S k ⟨solution, by simp, by simp, solution.k_le⟩
  | _, .inside outer before hypothesis, refuted => .searching outer (before.negate hypothesis refuted)

end Haystack
