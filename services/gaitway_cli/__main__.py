from gaitway_cli.main import main

main()
