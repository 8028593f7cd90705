from eksmith.cli import main

main()
