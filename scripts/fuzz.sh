#!/usr/bin/env bash
# Fuzzes parsers under ASan and UBSan, one on each core. Findings land in build-fuzz/runs/KIND/.
#
#   scripts/fuzz.sh [SECONDS_EACH [KIND...]]
#
# A KIND is a file extension, such as rt, or h for the contest header; cloud is a PLY file without
# faces, looks the pairs of a particles line, and image a texture in any format.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"
build_dir=$root/build-fuzz
seconds=${1:-600}
kinds=("${@:2}")
particle_kinds="lammpstrj xyz pdb cif gro cloud dcd xtc bricks looks"
((${#kinds[@]} > 0)) ||
  read -ra kinds <<<"rt dat sff nff h obj mtl stl ply gltf glb image checkpoint $particle_kinds"

install_packages "${build_packages[@]}" clang libclang-rt-dev python3 python3-pil
flags="-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
build scene_fuzzer -DMPITRACE_FUZZERS=ON -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="$flags"
build checkpoint_fuzzer
build particle_fuzzer

# Writes the first inputs for the KIND in $1 to ./corpus, and the files that they refer to.
add_seeds() {
  # Tiny files stand in for those in scenes/parts, whose loading would take most of the time.
  local name parts=$root/scenes/parts
  mkdir -p parts
  for name in dimple.png marble.jpg wood.jpg; do cp "$parts/dimple.png" "parts/$name"; done
  for name in crowd.rt helix-atoms.dat tiles.rt; do head -4 "$parts/$name" >"parts/$name"; done
  printf '%s\n' ply 'format ascii 1.0' 'element vertex 3' 'property float '{x,y,z} \
    'element face 1' 'property list uchar int vertex_indices' end_header \
    '0 0 0' '1 0 0' '0 1 1' '3 0 1 2' >parts/knot.ply
  printf '%s\n' 'mtllib input.mtl' 'v 0 0 0' 'v 1 0 0 1 0 0' 'v 1 1 .5' 'v 0 1 0' 'vt 0 0' 'vt 1 1' \
    'vn 0 0 1' 'usemtl paint' 'f 1/1 2/2 3/1 4/2' 'f 1//1 2//1 -1//1' >painted.obj
  printf '\0\0\2\0\0\0\0\0\0\0\0\0\2\0\2\0\40\10abc\0def\377ghijklmn' >parts/tiny.tga
  case $1 in
    obj)
      cp painted.obj corpus
      printf '%s\n' 'newmtl paint' 'map_Kd parts/tiny.tga' 'map_d parts/tiny.tga' >input.mtl
      printf '%s\n' 's 1' 'f 1 2 3' 's 2' 'f 1 3 4' 's off' 'f 2 3 4' 'f 1 2' 'l 1 2' |
        cat painted.obj - >corpus/groups
      ;;
    mtl)
      printf '%s\n' 'newmtl paint' 'Kd 1 0 0' 'Ks .5' 'Ns 9' 'd 0.5' \
        'map_Kd -s 2 2 -o 1 -clamp on parts/dimple.png' 'bump -bm 2 parts/dimple.png' >corpus/paint
      printf '%s\n' 'newmtl paint' 'illum 7' 'Ni 1.5' 'Tf 1 .5 0' 'Ks 1' 'Ke 1' \
        map_{Ks,Ns,Ke}' -mm 0 2 PARTS\tiny.tga' 'map_d -imfchan m parts/tiny.tga' >corpus/glass
      printf '%s\n' 'newmtl paint' 'Pr .1' 'Pm 1' {norm,map_Pr,map_Pm}' parts/tiny.tga -s 99 3' \
        >corpus/metal
      ;;
    stl)
      printf '%s\n' solid 'facet normal 0 0 1' 'outer loop' 'vertex '{'0 0','1 0','0 1'}' 0' \
        endloop endfacet endsolid >corpus/facet
      ;;
    ply)
      cp parts/knot.ply corpus
      printf '%s\n' ply 'format binary_big_endian 1.0' 'comment TextureFile parts/dimple.png' \
        'element vertex 3' 'property char '{x,y,z,nx,ny,nz,u,v} 'element face 1' \
        'property list char char '{vertex_index,texcoord} 'property uchar '{red,green,blue} \
        'element tristrips 1' 'property list char char vertex_index' end_header >corpus/binary
      printf 'axaaaaaabayaaaaacazzaaaa\3\0\1\2\6abcdefRGB\4\0\1\2\377' >>corpus/binary
      ;;
    gltf | glb) python3 "$root/tests/fuzz/gltf_seeds.py" "$1" ;;
    image)
      cp parts/tiny.tga corpus
      printf 'P3 3 2 9 %s' "$(seq 18)" >corpus/ppm
      local kind
      for kind in png jpg bmp tga palette.{bmp,tga}; do
        /usr/bin/python3 - "$parts/dimple.png" "corpus/a.$kind" <<<'from PIL import Image; import sys
image = Image.open(sys.argv[1]).convert("RGB").resize((9, 5))
(image.quantize(4) if "palette" in sys.argv[2] else image).save(sys.argv[2], rle=True)'
      done
      ;;
    checkpoint)
      printf 'mpitrace checkpoint 1\npictures-done 0\nstrip-rows 8\ndepth 5\0' >corpus/lines
      # This strip is one row of one chunk: two pixels of a PPM file.
      printf '%s\n' 'mpitrace checkpoint 1' 'pictures-done 0' 'strip-rows 8' 'resolution 2x1' \
        >corpus/strip
      printf 'output-formats ppm\0' >>corpus/strip
      printf '%b\0\0\0\0\0\0\0' '\0' '\01' '\01' '\01' '\0' '\01' '\0' '\06' >>corpus/strip
      printf 'rgbRGB' >>corpus/strip
      ;;
    dat)
      cp "$root/tests/released/0.1.0/scene.dat" "$root"/scenes/*.dat corpus
      printf 'P3 3 2 9 %s' "$(seq 18)" >parts/map.ppm
      local look='Texture Ambient 1 Diffuse 1 Specular 0.5 Opacity 1 Color 1 1 1 TexFunc'
      printf '%s\n' 'Begin_Scene Camera Center 0 0 -3 End_Camera' \
        'ImageDef v Format RGB24 Resolution 2 1 2 Encoding Hex f00 0f0 0000ff fff' \
        "Plane Center 0 0 1 Normal 0 0 1 $look "{1,6,'7 parts/map.ppm','10 v'}' Scale 1 2 3' \
        End_Scene >corpus/textured
      ;;
    *) find "$root/scenes" "$root/tests/released" -name "*.$1" -size -20k -exec cp {} corpus \; ;;
  esac
}

fuzz() {
  local program=scene_fuzzer
  mkdir -p "$build_dir/runs/$1/corpus" && cd "$build_dir/runs/$1"
  if [[ " $particle_kinds " == *" $1 "* ]]; then
    program=particle_fuzzer
    python3 "$root/tests/fuzz/particle_seeds.py" "$1"
  else
    add_seeds "$1"
  fi
  [[ $1 != checkpoint ]] || program=checkpoint_fuzzer
  MPITRACE_FUZZED=$1 "$build_dir/tests/fuzz/$program" corpus -max_total_time="$seconds" \
    -max_len=8192 -timeout=20 >log 2>&1 || { tail -40 log && return 1; }
  echo "$1: $(tail -1 log)"
}

export -f add_seeds fuzz
export root build_dir seconds particle_kinds
# shellcheck disable=SC2016 # The inner shell expands $0.
printf '%s\n' "${kinds[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$0"'
