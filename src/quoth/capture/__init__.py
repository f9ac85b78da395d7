"""From a host's transcript to turns and a checkpoint."""
