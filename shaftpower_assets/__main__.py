from shaftpower_assets.cli.app import main

main()
