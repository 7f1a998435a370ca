import Haystack.Check
import Haystack.Examples

/-! The build fails if the theorem rests on any axiom but Lean's standard three. -/

/-- info: 'Haystack.check_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in
#print axioms Haystack.check_sound
