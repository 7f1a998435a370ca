import Haystack.Check

/-! The command line. It reads the file, calls `check`, and prints the report. -/

open Haystack

/-- The bytes of a file, unpacked by the program `gzip` if they are gzipped. -/
def readCertificate (path : String) : IO (Except String ByteArray) := do
  let bytes ← IO.FS.readBinFile path
  if bytes.extract 0 2 != ⟨#[0x1f, 0x8b]⟩ then return .ok bytes
  let gzip ← IO.Process.spawn { cmd := "gzip", args := #["-dc", "--", path], stdin := .null, stdout := .piped }
  let unpacked ← gzip.stdout.readBinToEnd
  return if (← gzip.wait) = 0 then .ok unpacked else .error "gzip could not unpack it"

def Haystack.Claim.statement (claim : Claim) : String :=
  let goal := match claim.goal with | .max => "max" | .guess => "guess"
  if claim.lower = claim.upper then s!"HD = {claim.lower} under the goal {goal}"
  else s!"{claim.lower} <= HD <= {claim.upper} under the goal {goal}"

/-- The exit code is 0 if every claim is proved, 1 if the file is rejected, 2 if it cannot be read, and 3 if a claim is
declined. -/
def main (arguments : List String) : IO UInt32 := do
  let [path] := arguments
    | IO.eprintln "usage: check-hd CERTIFICATE"
      return 2
  let file ← try readCertificate path catch error =>
    IO.eprintln s!"Cannot read {path}: {error}"
    return 2
  match file.bind check with
  | .error reason =>
    IO.eprintln s!"Not valid: {reason}"
    return 1
  | .ok report =>
    IO.println s!"For a table of {report.rows} rows and {report.columns} queries:"
    for claim in report.proved do IO.println s!"  Proved: {claim.statement}"
    for name in report.declined do IO.println s!"  Declined: {name}"
    return if report.declined.isEmpty then 0 else 3
