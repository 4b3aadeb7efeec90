from lyra_voice.cli import main

main()
