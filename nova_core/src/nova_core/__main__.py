from nova_core.cli.main import main

main()
