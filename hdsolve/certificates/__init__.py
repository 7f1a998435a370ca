"""Writing certificates, and the checker that reads them."""
