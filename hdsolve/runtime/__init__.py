"""What every solver runs on: the budget, the driver, workers, checkpoints, proofs and output files."""
