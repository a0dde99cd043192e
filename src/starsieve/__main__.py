from starsieve.cli import main

main()
