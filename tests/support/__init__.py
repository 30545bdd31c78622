"""What the tests share: a warehouse to run commands on, synthetic samples, and local servers."""
