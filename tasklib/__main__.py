from tasklib.cli import main

raise SystemExit(main())
