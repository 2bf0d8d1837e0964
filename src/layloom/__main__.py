from layloom.cli import main

main()
