from quoth.doors.cli import main

raise SystemExit(main())
