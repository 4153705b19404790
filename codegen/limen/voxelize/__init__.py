"""`limen voxelize`: meshes and voxel images become flags and wall distances in an HDF5 file."""
