import Haystack.Spec

/-! Known values of HD, which Lean's kernel computes from the specification alone. -/

namespace Haystack.Examples

def ofRows (rows : List (List Entry)) : Table where
  rows := rows.length
  columns := (rows.headD []).length
  entry f x := (rows.getD f []).getD x (.text "")

def ofNumbers (rows : List (List Rat)) : Table := ofRows (rows.map (·.map .number))

/-- The paper's Example 1: n needles have HD = n. -/
theorem needles : HD (ofNumbers [[1, 0, 0], [0, 1, 0], [0, 0, 1]]) .max = 3 := by decide +kernel

/-- Rows that share a maximum have HD = 1. -/
theorem common_maximum : HD (ofNumbers [[1, 0], [1, 1 / 2], [1, -1]]) .max = 1 := by decide +kernel

/-- Five rows in a ring, each with two neighbouring maxima, have an HD that is not whole. -/
theorem ring :
    HD (ofNumbers [[1, 1, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 0, 1, 1], [1, 0, 0, 0, 1]]) .max
      = 5 / 2 := by decide +kernel

/-- Under `guess` no column finishes a row, so two rows have HD = 2 although one query parts them. -/
theorem two_texts : HD (ofRows [[.text "yes"], [.text "no"]]) .guess = 2 := by decide +kernel

end Haystack.Examples
