/-!
# The haystack dimension

This file is the whole specification, and it imports nothing. It follows Definition 1 of Amin, Kearns and Syed,
"Bandits, Query Learning, and the Haystack Dimension". There ρ(S) = k(S) / |S|, θ is the least ρ(S), and HD = 1 / θ.
-/

namespace Haystack

/-- What a cell holds. -/
inductive Entry
  | number (value : Rat)
  | text (value : String)
  deriving DecidableEq

/-- Numbers compare as usual, and texts do not compare. -/
def Entry.below : Entry → Entry → Bool
  | number a, number b => a < b
  | _, _ => false

/-- A class of functions. `entry f x` is f(x), for a row `f < rows` and a column `x < columns`. -/
structure Table where
  rows : Nat
  columns : Nat
  entry : Nat → Nat → Entry

/-- The search ends when a maximum of the true row has been queried, or when that row has been guessed. -/
inductive Goal
  | max
  | guess
  deriving DecidableEq

/-- A query asks for the entry in column `x`, or guesses row `g`. -/
inductive Query
  | column (x : Nat)
  | guess (g : Nat)
  deriving DecidableEq

/-- The largest of some numbers that are not negative. -/
def largest {α : Type} [Max α] [Zero α] (values : List α) : α := values.foldr max 0

/-- The least of one or more numbers. -/
def least (values : List Nat) : Nat := values.min?.getD 0

/-- All subsets of some rows, each as a list. -/
def subsets : List Nat → List (List Nat)
  | [] => [[]]
  | f :: rest => subsets rest ++ (subsets rest).map (f :: ·)

variable (T : Table) (goal : Goal)

/-- Only the goal `guess` has guesses. -/
def queries : List Query :=
  match goal with
  | .max => (List.range T.columns).map .column
  | .guess => (List.range T.columns).map .column ++ (List.range T.rows).map .guess

/-- What row `f` answers to a query. -/
def response (f : Nat) : Query → Entry
  | .column x => T.entry f x
  | .guess g => .number (if f = g then 1 else 0)

/-- Whether a query ends the search, if the true row is `f`. -/
def finishes (query : Query) (f : Nat) : Bool :=
  match goal, query with
  | .max, .column x => (List.range T.columns).all fun other => !(T.entry f x).below (T.entry f other)
  | .guess, .guess g => f = g
  | _, _ => false

/-- Row `f` survives a query and the response `y` if it gives that response and is not finished. -/
def survives (query : Query) (y : Entry) (f : Nat) : Bool :=
  response T f query = y && !finishes T goal query f

/-- How many rows of `S` a query removes, whatever its response. One that no row gives would remove them all. -/
def removed (S : List Nat) (query : Query) : Nat :=
  least <| (List.range T.rows).map fun g => S.countP fun f => !survives T goal query (response T g query) f

/-- k(S): the most rows of `S` that some query is sure to remove. -/
def k (S : List Nat) : Nat :=
  largest <| (queries T goal).map (removed T goal S)

/-- HD: the largest |S| / k(S) of any non-empty set of rows. -/
def HD : Rat :=
  largest <| ((subsets (List.range T.rows)).filter (· ≠ [])).map fun S => (S.length : Rat) / (k T goal S : Rat)

end Haystack
