"""What is kept on disk: the outbox, the frame archive, result folders and compiled kernels."""
