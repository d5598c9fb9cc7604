from sumkit.cli import main

main()
