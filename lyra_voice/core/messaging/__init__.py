"""What scripts and other rooms send, and what is known of the senders."""
