from quoth.hermes.bridge import main

main()
