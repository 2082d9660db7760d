# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require "zlib"

# Makes .npz and PNG files by hand, in a folder of the example's own.
RSpec.shared_context "with array files" do
  let(:folder) { Dir.mktmpdir("mascuda") }

  after { FileUtils.remove_entry(folder) }

  def path(name) = File.join(folder, name)

  def put(name, bytes) = path(name).tap { File.binwrite(_1, bytes) }

  def npy(type, shape, data, fortran: false)
    header = "{'descr': '#{type}', 'fortran_order': #{fortran.to_s.capitalize}, 'shape': (#{shape.join(", ")},), }\n"
    ["\x93NUMPY\1\0", header.size, header, data].pack("a*va*a*")
  end

  # A zip archive without zip64. `claim` replaces each member's size.
  def npz(members, deflate: false, claim: nil)
    body = String.new
    directory = members.map do |key, data|
      name = "#{key}.npy"
      packed = deflate ? Zlib.deflate(data)[2...-4] : data
      shared = [20, 0, deflate ? 8 : 0, 0, 33, Zlib.crc32(data), packed.bytesize, claim || data.bytesize, name.size, 0]
               .pack("v5V3v2")
      ["PK\1\2", 20, shared, body.bytesize, name].pack("a*va*x10Va*").tap do
        body << "PK\3\4" << shared << name << packed
      end
    end.join
    [body, directory, "PK\5\6", members.size, members.size, directory.bytesize, body.bytesize].pack("a*a*a*x4vvVVx2")
  end

  # `rows` are packed samples, and `kind` is the PNG's colour type.
  def png(width, rows, kind: 0, depth: 8, chunks: {}, height: rows.size)
    all = { "IHDR" => [width, height, depth, kind].pack("NNCCx3"), **chunks,
            "IDAT" => Zlib.deflate(rows.map { "\0".b + _1 }.join), "IEND" => "" }
    "\x89PNG\r\n\x1a\n".b + all.map { |tag, data|
      [data.bytesize, tag, data, Zlib.crc32(tag + data)].pack("Na*a*N")
    }.join
  end

  # MASCUDA_FUZZ_COUNT makes the run longer.
  def mutants(bytes, count)
    random = Random.new(bytes.bytesize)
    Array.new(Integer(ENV.fetch("MASCUDA_FUZZ_COUNT", count))) do
      at = random.rand(bytes.bytesize)
      patch = [random.bytes(1), "\xff".b * 4, "\0" * 4, "9" * 12, ""].sample(random:)
      bytes.dup.tap { _1[at, random.rand(3).zero? ? random.rand(9) : patch.size] = patch }
    end
  end
end
