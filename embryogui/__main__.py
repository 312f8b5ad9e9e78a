from embryogui.cli import main

raise SystemExit(main())
