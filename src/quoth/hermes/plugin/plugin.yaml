name: quoth
description: Memory that shows its evidence
# Without a kind, Hermes loads a memory provider's folder for nothing else, and /quoth is lost.
kind: standalone
