/-!
# Checks that leave a proof

Each rule of the checker returns its conclusion with a proof of it, or an error. The compiler erases the proofs.
-/

namespace Haystack

/-- A result, or the reason for rejecting the file. -/
abbrev Checked := Except String

/-- Test a condition, and go on with a proof that it holds. -/
@[inline] def require (condition : Prop) [Decidable condition] (reason : String) : Checked (PLift condition) :=
  if holds : condition then .ok ⟨holds⟩ else .error reason

/-- Test a rule of the format that no proof needs. -/
@[inline] def wellFormed (condition : Bool) (reason : String) : Checked Unit :=
  if condition then .ok () else .error reason

end Haystack
