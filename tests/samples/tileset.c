#include "tests/samples/samples.h"

#define BOX "'boundingVolume':{'box':[0,0,0,3,0,0,0,3,0,0,0,3]}"

/* A coarse root is replaced by an external tileset, whose transform undoes the turn to z up. */
void sample_write_tileset(const test_sample *sample, FILE *file) {
    (void)sample;
    test_write_text("sets/outer set.json",
                    test_json("{'asset':{'version':'1.1'},'geometricError':1,'root':{" BOX
                              ",'transform':[1,0,0,0,0,0,-1,0,0,1,0,0,-2,0,0,1],'geometricError':0,"
                              "'refine':'ADD','contents':[{'uri':'../gltf/a.glb'}]}}"));
    (void)fputs(
        test_json("{'asset':{'version':'1.1'},'geometricError':9,'root':{" BOX
                  ",'geometricError':2,'refine':'REPLACE','content':{'uri':'../gltf/spz.glb'},"
                  "'children':[{'boundingVolume':{'sphere':[-2,0,0,3]},'geometricError':1,"
                  "'transform':[1,0,0,0,0,1,0,0,0,0,1,0,2,0,0,1],"
                  "'content':{'uri':'../sets/outer%%20set.json'}}]}}"),
        file);
}
