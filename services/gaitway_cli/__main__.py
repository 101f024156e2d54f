from gaitway_cli.main import main

# The process that reads large uploads imports this module again.
if __name__ == "__main__":
    main()
