from pdfprobe.cli.main import main

main()
