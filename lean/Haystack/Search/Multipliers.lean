import Haystack.Search.Facts

/-!
# Multipliers

Each multiplier λ is on a block that holds. A row's *load* ℓ(f) is the sum of the λ whose block leaves it outside, so the
loads of S add up to at most k·Σλ. For a scale M, a row's *charge* is ℓ(f) if it is forced in, M if it is forced out,
and else the less of the two. Then

    M·|S| + Σ charge ≤ M·rows + k·Σλ.

The format's *gain* of a row is M less its charge. Charges are never negative, so they stay in machine words.
-/

namespace Haystack

/-- A multiplier on a block. -/
structure Term where
  column : Column
  block : Nat
  multiplier : Nat

def load (terms : List Term) (f : Nat) : Nat :=
  terms.foldl (fun sum term => sum + if term.column.has term.block f then 0 else term.multiplier) 0

def total (terms : List Term) : Nat := (terms.map (·.multiplier)).sum

@[inline] def charge (scale load : Nat) : Status → Nat
  | .free => min scale load
  | .forcedIn => load
  | .forcedOut => scale

theorem load_cons (term : Term) (terms : List Term) (f : Nat) :
    load (term :: terms) f = load terms f + if term.column.has term.block f then 0 else term.multiplier := by
  have sum (terms : List Term) :
      load terms f = (terms.map fun term => if term.column.has term.block f then 0 else term.multiplier).sum := by
    rw [List.sum_eq_foldl, List.foldl_map, load]
  rw [sum, sum, List.map_cons, List.sum_cons, Nat.add_comm]

variable {G : Game} {U : Rat} {A : Assumptions G U} {S : Nat → Bool} {k : Nat}

def Term.Holds (G : Game) (S : Nat → Bool) (k : Nat) (term : Term) : Prop :=
  G.size (fun f => S f && !term.column.has term.block f) ≤ k

/-- The loads of S add up to at most k·Σλ. -/
theorem sum_load_le {terms : List Term} (hold : ∀ term ∈ terms, term.Holds G S k) :
    sumBelow G.rows (fun f => if S f then load terms f else 0) ≤ total terms * k := by
  induction terms with
  | nil => simp [load, total, sumBelow_const]
  | cons term terms ih =>
    have rest := ih fun t member => hold t (by simp [member])
    have first := Nat.mul_le_mul_left term.multiplier (hold term (by simp))
    rw [Game.size, ← sumBelow_ite] at first
    rw [total, List.map_cons, List.sum_cons, Nat.add_mul]
    refine Nat.le_trans ?_ (Nat.add_le_add first rest)
    rw [← sumBelow_add]
    exact sumBelow_le fun f _ => by rw [load_cons]; grind

def Facts.charges (facts : Facts A) (scale : Nat) (terms : List Term) : Nat :=
  sumBelow G.rows fun f => charge scale (load terms f) (facts.status.getD f .free)

theorem weak_duality (facts : Facts A) (scale : Nat) {terms : List Term} (met : A.MetBy S k)
    (hold : ∀ term ∈ terms, term.Holds G S k) :
    scale * G.size S + facts.charges scale terms ≤ scale * G.rows + total terms * k := by
  refine Nat.le_trans ?_ (Nat.add_le_add_left (sum_load_le hold) _)
  rw [Game.size, ← sumBelow_ite, ← sumBelow_const, Facts.charges, ← sumBelow_add, ← sumBelow_add]
  refine sumBelow_le fun f _ => ?_
  have allowed := facts.status_sound S k met f
  cases h : facts.status.getD f .free <;> simp only [h, Status.Allows, charge] at allowed ⊢ <;> grind

/-- The least sum of charges that refutes every k in a range. A k whose quota is above the rows needs none. -/
def needed (G : Game) (U : Rat) (scale total leastK mostK : Nat) : Nat :=
  maxBelow (mostK + 1 - leastK) fun i =>
    let k := leastK + i
    let quota := Game.quota U k
    if quota ≤ G.rows then scale * G.rows + total * k + 1 - scale * quota else 0

/-- If a solution exists, the charges fall short. -/
theorem charges_lt_needed (facts : Facts A) (scale : Nat) {terms : List Term} {mostK : Nat} (met : A.MetBy S k)
    (hold : ∀ term ∈ terms, term.Holds G S k) (within : k ≤ mostK) :
    facts.charges scale terms < needed G U scale (total terms) facts.leastK mostK := by
  have least := facts.leastK_le S k met
  have dual := weak_duality facts scale met hold
  have large := Nat.mul_le_mul_left scale met.solution.large
  have fits : Game.quota U k ≤ G.rows :=
    Nat.le_trans met.solution.large (Nat.le_trans List.countP_le_length (by simp))
  refine Nat.lt_of_lt_of_le ?_ (le_maxBelow _ (i := k - facts.leastK) (by omega))
  simp only [Nat.add_sub_cancel' least, fits, if_true]
  omega

/-- A list `[column, λ, column, λ, …]` from the file, on the blocks that are assumed. -/
def readTerms (A : Assumptions G U) :
    List Nat → Checked { terms : List Term // ∀ S k, A.MetBy S k → ∀ term ∈ terms, term.Holds G S k }
  | [] => .ok ⟨[], by simp⟩
  | [_] => .error "multipliers come in pairs"
  | x :: multiplier :: rest => do
    let ⟨terms, hold⟩ ← readTerms A rest
    match found : A.blocks.find? (·.1 = x) with
    | none => throw "a multiplier names a query that is not assumed"
    | some (x, y) =>
      return ⟨⟨G.column x, y, multiplier⟩ :: terms, fun S k met =>
        List.forall_mem_cons.2 ⟨met.blocks x y (List.mem_of_find?_eq_some found), hold S k met⟩⟩

/-- `["bound", limit, M, multipliers]`: k is above the limit. -/
def checkBound (facts : Facts A) (limit scale : Nat) (listed : List Nat) :
    Checked (PLift (∀ S k, A.MetBy S k → limit < k)) := do
  wellFormed (facts.leastK ≤ limit) "the bound refutes no k"
  let ⟨terms, hold⟩ ← readTerms A listed
  let ⟨enough⟩ ← require (needed G U scale (total terms) facts.leastK (min limit A.mostK) ≤ facts.charges scale terms)
    "the multipliers do not refute the node"
  return ⟨fun S k met => Nat.not_le.1 fun within =>
    Nat.not_lt.2 enough (charges_lt_needed facts scale met (hold S k met) (Nat.le_min.2 ⟨within, met.mostK⟩))⟩

/-- `["drop", x, blocks, μ, M, multipliers]`: none of these blocks holds, for the multiplier μ on it would refute every k.

The blocks share one sum: load every row with μ, and then refund the rows inside each block in turn. -/
def checkDrop (facts : Facts A) (x : Nat) (blocks : List Nat) (extra scale : Nat) (listed : List Nat) :
    Checked (Bans A) := do
  let ⟨terms, hold⟩ ← readTerms A listed
  let column := G.column x
  let loads := tabulate G.rows (load terms)
  let chargeWith (more f : Nat) := charge scale (loads.getD f 0 + more) (facts.status.getD f .free)
  let charged := sumBelow G.rows (chargeWith extra)
  let refunds := sumsByKey (column.blocks + 1) G.rows column.label fun f => chargeWith extra f - chargeWith 0 f
  let least := needed G U scale (extra + total terms) facts.leastK A.mostK
  blocks.foldlM (init := facts.bans) fun bans y => do
    let ⟨known⟩ ← require (y < column.blocks) "the query has no such block"
    let ⟨enough⟩ ← require (least + refunds.getD (y + 1) 0 ≤ charged) "the multipliers do not refute a block"
    return bans.insert x y fun S k met holds => by
      have short : facts.charges scale (⟨column, y, extra⟩ :: terms) < least :=
        charges_lt_needed facts scale met (List.forall_mem_cons.2 ⟨holds, hold S k met⟩) met.mostK
      have shared : charged ≤ facts.charges scale (⟨column, y, extra⟩ :: terms) + refunds.getD (y + 1) 0 := by
        rw [sumsByKey_getD _ (Nat.succ_lt_succ known), Facts.charges, ← sumBelow_add]
        refine sumBelow_le fun f hf => ?_
        simp only [chargeWith, loads, tabulate_getD hf, load_cons, Column.has, decide_eq_true_eq]
        split <;> omega
      omega

end Haystack
