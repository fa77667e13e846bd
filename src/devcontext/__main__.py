from devcontext.cli import main

main()
