from plakit.cli.main import main

main()
