"""What a tree finds for rows that it has not seen."""
