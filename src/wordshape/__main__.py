from wordshape.cli import main

main()
