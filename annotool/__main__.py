from annotool.cli.main import main

main()
