"""What it takes to declare a worksheet function."""
