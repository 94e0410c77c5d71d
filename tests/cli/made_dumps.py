"""Makes the files that `skdump --save` and `hdparm --Istdout` write, for a made-up drive."""
import struct

REALLOCATED, TEMPERATURE, PENDING, CRC_ERRORS = 5, 194, 197, 199


def summed(page):
    return bytes(page[:511]) + bytes([-sum(page[:511]) % 256])


def identify(model="Example EX2000-11ABCD0", firmware="FW01.A02", serial="EX-0042",
             blocks=3907029168, ncq=32, checksum=True):
    page = bytearray(512)
    for word, length, text in (10, 20, serial.rjust(20)), (23, 8, firmware), (27, 40, model):
        padded = text.ljust(length).encode("latin-1")
        page[2 * word:2 * word + length] = bytes(padded[i ^ 1] for i in range(length))
    words = {75: max(ncq - 1, 0), 76: 0x100 if ncq else 0, 82: 0x0061, 83: 0x4400, 84: 0x4020,
             85: 0x0061, 87: 0x4000, 106: 0x6003, 217: 7200, 255: 0xa5 if checksum else 0}
    for word, value in words.items():
        struct.pack_into("<H", page, 2 * word, value)
    struct.pack_into("<Q", page, 200, blocks)
    return summed(page) if checksum else bytes(page)


def record(tag, payload):
    return tag + struct.pack(">I", len(payload)) + payload


def skdump(page, attributes, good=True):
    """`attributes` maps each attribute's number to its raw value."""
    data, thresholds = bytearray(512), bytearray(512)
    for i, (number, raw) in enumerate(attributes.items()):
        struct.pack_into("<BHBBI", data, 2 + 12 * i, number, 0x0003, 100, 100, raw)
        struct.pack_into("BB", thresholds, 2 + 12 * i, number, 10)
    return (record(b"IDFY", page) + record(b"SMST", struct.pack(">I", good)) +
            record(b"SMDT", summed(data)) + record(b"SMTH", summed(thresholds)))


def hdparm(page):
    words = [f"{word:04x}" for word in struct.unpack("<256H", page)]
    return "".join(" ".join(words[i:i + 8]) + "\n" for i in range(0, 256, 8))
