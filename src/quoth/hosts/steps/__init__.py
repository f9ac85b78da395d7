"""What happens at each moment of a hook. `hosts.table.STEPS` gives the order."""
